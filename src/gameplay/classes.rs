use super::{
    BaseController, BaseGameState, BaseHud, BaseMode, BasePawn, BasePlayerState, Console, WorldSettings, character,
    session,
};
use crate::class::Classes;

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
}
