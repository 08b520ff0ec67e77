use super::{
    BaseController, BaseGameState, BaseHud, BaseMode, BasePawn, BasePlayerState, Console, WorldSettings, character,
    session,
};
use crate::{class::Classes, nav::NavLink};

/// The classes that every game derives from.
pub(crate) fn register_framework(classes: &mut Classes) {
    WorldSettings::register(classes);
    BaseMode::register(classes);
    session::register(classes);
    BaseGameState::register(classes);
    BasePlayerState::register(classes);
    BaseController::register(classes);
    BasePawn::register(classes);
    character::register(classes).defaults(|pawn: &mut BasePawn| pawn.eye_height = 1.65);
    BaseHud::register(classes);
    Console::register(classes);
    classes.variant("PlayerStart", "Actor");
    classes
        .variant("NavLink", "Actor")
        .component(NavLink::default(), Default::default())
        .property("end", |link: &mut NavLink| &mut link.end)
        .property("two_way", |link: &mut NavLink| &mut link.is_two_way)
        .change(|class| class.yields_name = true);
}
