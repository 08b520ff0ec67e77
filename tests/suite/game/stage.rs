//! A small game to test on: its maps, classes whose overrides a test switches on, and a look at the recorded hooks.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

pub use proscenium::{
    asset::*, class::*, engine::*, gameplay::*, glam::*, level::*, net::*, render::Renderer, world::*,
};

pub const FRAME: f32 = 1.0 / 60.0;

thread_local! {
    static SWITCHES: RefCell<Vec<&'static str>> = RefCell::default();
    static NOTES: RefCell<Vec<String>> = RefCell::default();
    static TRACES_HOOKS: Cell<bool> = const { Cell::new(false) };
}

/// Has the games that this test launches log their hooks. A world that logs takes slower paths than a real game's, so
/// only the tests that read the log ask for it.
pub fn trace_hooks() {
    TRACES_HOOKS.set(true);
}

pub fn switch_on(switches: &[&'static str]) {
    SWITCHES.set(switches.into());
}

pub fn is_on(switch: &str) -> bool {
    SWITCHES.with_borrow(|switches| switches.contains(&switch))
}

/// For a hook to say what it saw.
pub fn note(text: impl ToString) {
    NOTES.with_borrow_mut(|notes| notes.push(text.to_string()));
}

pub fn notes() -> Vec<String> {
    NOTES.take()
}

pub fn xyz(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

/// A solid between two corners.
pub fn block(min: [f32; 3], max: [f32; 3]) -> Placement {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    Placement::block(max - min, Material::unlit(Vec3::Y)).at(Transform::from_translation((min + max) / 2.0))
}

pub fn floor() -> Map {
    Map::default().with(block([-50.0, -1.0, -50.0], [50.0, 0.0, 50.0]))
}

pub fn start(tag: &str, at: Transform) -> Placement {
    Placement::of_class("PlayerStart").set("tag", tag).at(at)
}

#[derive(Clone, Default)]
pub struct Prop {
    pub size: f32,
    pub ticks: u32,
    pub ends: Vec<EndPlayReason>,
}

impl Actor for Prop {
    fn begin_play(this: &mut ThisActor<'_, Self>) {
        if is_on("props note their beginning") {
            note(this.size);
        }
    }

    fn tick(this: &mut ThisActor<'_, Self>, _: f32) {
        this.ticks += 1;
    }

    fn end_play(this: &mut ThisActor<'_, Self>, reason: EndPlayReason) {
        this.ends.push(reason);
        if is_on("props note their end") {
            note(format!("{reason:?}"));
        }
    }
}

pub fn prop(size: f32) -> Placement {
    Placement::of_class("Prop").set("size", size)
}

#[derive(Clone, Default)]
pub struct Rules;
impl Actor for Rules {}
impl GameMode for Rules {
    fn pre_login(this: &mut ThisActor<'_, Self>, request: &Login) -> Result<(), String> {
        if request.url.is_set("banned") { Err("you are banned".into()) } else { BaseMode::pre_login(this, request) }
    }

    fn login(this: &mut ThisActor<'_, Self>, request: &Login) -> Result<ControllerId, String> {
        BaseMode::login(this, request)
            .and_then(|player| if is_on("refuse late") { Err("on second thoughts".into()) } else { Ok(player) })
    }

    fn find_player_start(this: &mut ThisActor<'_, Self>, controller: ControllerId, tag: &str) -> Option<ActorId> {
        BaseMode::find_player_start(this, controller, tag).filter(|_| !is_on("find nothing"))
    }

    fn should_spawn_at_start_spot(this: &mut ThisActor<'_, Self>, controller: ControllerId) -> bool {
        is_on("insist on the spot") || BaseMode::should_spawn_at_start_spot(this, controller)
    }

    fn pawn_class_for(this: &mut ThisActor<'_, Self>, controller: ControllerId) -> Option<&'static str> {
        BaseMode::pawn_class_for(this, controller)
            .filter(|_| !is_on("no pawn class"))
            .map(|class| if is_on("bad pawn class") { "Prop" } else { class })
    }

    fn ready_to_end_match(_: &mut ThisActor<'_, Self>) -> bool {
        is_on("end the match")
    }

    fn get_seamless_travel_actor_list(this: &mut ThisActor<'_, Self>, to_transition: bool, actors: &mut Vec<ActorId>) {
        actors.extend(
            this.world
                .actors_of_class("Prop")
                .filter(|_| is_on("carry props") || (is_on("carry props halfway") && to_transition)),
        );
    }

    fn travel_controller_class(this: &mut ThisActor<'_, Self>, player: ControllerId) -> Option<&'static str> {
        if is_on("bad controller class") { Some("Missing") } else { BaseMode::travel_controller_class(this, player) }
    }

    fn handle_seamless_travel_player(this: &mut ThisActor<'_, Self>, old: ControllerId) -> Option<ControllerId> {
        let old_hud = old.hud(this.world);
        let new = BaseMode::handle_seamless_travel_player(this, old);
        if is_on("rebuild widgets") {
            note(format!("had a HUD: {}", old_hud.is_some()));
            this.world.call_rpc(new?, REBUILD, ()).unwrap();
        }
        new
    }
}

const REBUILD: Rpc<()> = Rpc::client("rebuild");

#[derive(Clone, Default)]
pub struct Pilot {
    pub copied: u32,
    pub lost: u32,
    pub rebuilt_in: Option<HudId>,
}
impl Actor for Pilot {}
impl Controller for Pilot {
    fn seamless_travel_to(this: &mut ThisActor<'_, Self>, new: ControllerId) {
        let copied = this.copied;
        this.world.actor_mut::<Self>(new.actor()).into_iter().for_each(|new| new.copied = copied);
    }

    fn get_seamless_travel_actor_list(this: &mut ThisActor<'_, Self>, _: bool, actors: &mut Vec<ActorId>) {
        actors.extend(this.world.actors_of_class("Prop").filter(|_| is_on("clients carry props")));
    }
}

#[derive(Clone, Default)]
pub struct Badge {
    pub color: u8,
}
impl Actor for Badge {}
impl PlayerState for Badge {
    fn copy_properties(this: &mut ThisActor<'_, Self>, to: PlayerStateId) {
        BasePlayerState::copy_properties(this, to);
        let color = this.color;
        this.world.actor_mut::<Self>(to.actor()).unwrap().color = color;
    }
}

/// `Flat` and `Other` are under the base mode `Rules`, and `Arena` under the match mode `Contest`.
pub fn project(register: impl FnMut(&mut Classes) + 'static) -> Project {
    let common = |classes: &mut Classes| {
        let cast = |mode: &mut BaseMode| {
            (mode.controller_class, mode.player_state_class, mode.use_seamless_travel) = ("Pilot", "Badge", true)
        };
        classes.actor::<Prop>("Prop", "Actor").property("size", |prop: &mut Prop| &mut prop.size);
        classes.mode::<Rules>("Rules", "BaseMode").defaults(cast);
        classes.mode::<Rules>("Contest", "MatchMode").defaults(cast);
        classes.variant("Hard", "Rules").defaults(|mode: &mut BaseMode| mode.use_seamless_travel = false);
        classes
            .controller::<Pilot>("Pilot", "PlayerController")
            .rpc(REBUILD, |this, ()| this.rebuilt_in = this.as_controller().hud(this.world));
        classes.player_state::<Badge>("Badge", "PlayerState").replicated("color", |badge: &mut Badge| &mut badge.color);
        classes.variant("Bot", "AiController").defaults(|base: &mut BaseController| base.wants_player_state = true);
    };
    let mut config = Config::new("Flat");
    config.classes.default_mode = "Rules".into();
    let starts = |map: Map| {
        (0..8).fold(map, |map, index| map.with(start(&format!("S{index}"), xyz(index as f32 * 4.0, 0.0, 0.0))))
    };
    Project::new(config)
        .with_module(("Common", common))
        .with_module(("Test", register))
        .with_map("Flat", move || starts(floor()))
        .with_map("Other", move || starts(floor()))
        .with_map("Arena", move || starts(floor()).set("mode", "Contest"))
}

pub fn plain() -> Project {
    project(|_| {})
}

pub struct Game {
    pub engine: Engine,
    events: Rc<RefCell<Vec<GameEvent>>>,
}

pub fn launch(url: &str) -> Launch {
    let mut launch = Launch::default();
    (launch.url, launch.logs_hooks, launch.seed) = (Some(url.into()), TRACES_HOOKS.get(), Some(1));
    launch
}

impl Game {
    pub fn new(project: Project, url: &str) -> Self {
        Self::boot(project, &launch(url), None).unwrap()
    }

    pub fn on(map: impl Fn() -> Map + Send + Sync + 'static) -> Self {
        Self::new(plain().with_map("Test", map), "Test")
    }

    pub fn boot(project: Project, launch: &Launch, renderer: Option<Renderer>) -> Result<Self, EngineError> {
        let events = Rc::<RefCell<Vec<_>>>::default();
        let kept = events.clone();
        let keep = move |_: &mut World, event: &GameEvent| {
            kept.borrow_mut().extend(
                Some(event.clone()).filter(|event| !matches!(event, GameEvent::BeginFrame | GameEvent::EndFrame)),
            )
        };
        Ok(Self { engine: Engine::boot(project.with_subscriber(keep), launch, renderer)?, events })
    }

    pub fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| _ = self.engine.tick(FRAME).unwrap());
    }

    #[track_caller]
    pub fn run_until(&mut self, is_done: impl Fn(&World) -> bool) {
        for _ in 0..20_000 {
            self.run(1);
            if is_done(self) {
                return;
            }
            // A map may be loading on another thread.
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        panic!("it never happened: {:?}", self.events());
    }

    pub fn travel(&mut self, url: &str) {
        self.server_travel(url, Travel::Absolute);
        self.run_until(|world| !world.is_travelling());
    }

    /// As `Class.hook`, since the last call.
    pub fn hooks(&mut self) -> Vec<String> {
        assert!(TRACES_HOOKS.get(), "the test has not called trace_hooks");
        self.take_hook_log().iter().map(|call| format!("{}.{}", call.class, call.hook)).collect()
    }

    pub fn events(&mut self) -> Vec<GameEvent> {
        self.events.take()
    }

    /// The texts of warnings, failures and messages, since the last call.
    pub fn said(&mut self) -> String {
        let texts = self.events().into_iter().filter_map(|event| match event {
            GameEvent::Warning(text) | GameEvent::Failure(text) | GameEvent::Message(text) => Some(text + "\n"),
            _ => None,
        });
        texts.collect()
    }

    #[track_caller]
    pub fn assert_said(&mut self, text: &str) {
        let said = self.said();
        assert!(said.contains(text), "{text:?} is not in {said:?}");
    }

    pub fn player(&self) -> ControllerId {
        self.local_controller(0).unwrap()
    }

    pub fn pawn(&self) -> PawnId {
        self.player().pawn(self).unwrap()
    }

    pub fn place(&self) -> Vec3 {
        self.position(self.pawn()).unwrap()
    }

    pub fn state(&mut self) -> &mut BasePlayerState {
        self.player().player_state(self).unwrap().get_mut(self).unwrap()
    }

    pub fn make(&mut self, class: &str) -> ActorId {
        self.spawn_class(SpawnClass::new(class)).unwrap()
    }

    pub fn first(&self, class: &str) -> ActorId {
        self.actors_of_class(class).next().unwrap()
    }

    pub fn count(&self, class: &str) -> usize {
        self.actors_of_class(class).count()
    }

    pub fn walk(&mut self, input: Vec3, frames: usize) {
        for _ in 0..frames {
            self.pawn().add_movement_input(self, input);
            self.run(1);
        }
    }
}

impl std::ops::Deref for Game {
    type Target = World;

    fn deref(&self) -> &World {
        self.engine.world()
    }
}

impl std::ops::DerefMut for Game {
    fn deref_mut(&mut self) -> &mut World {
        self.engine.world_mut()
    }
}

/// Each of `order`, which has spaces between its hooks, comes after the one before it.
#[track_caller]
pub fn assert_order(hooks: &[String], order: &str) {
    let mut rest = hooks.iter();
    for wanted in order.split_whitespace() {
        assert!(rest.any(|hook| hook == wanted), "{wanted} is missing, or out of order, in {}", hooks.join(" "));
    }
}

pub fn times(hooks: &[String], wanted: &str) -> usize {
    hooks.iter().filter(|hook| hook.ends_with(wanted)).count()
}

#[track_caller]
pub fn assert_at(found: Vec3, expected: [f32; 3], tolerance: f32) {
    assert!(found.abs_diff_eq(expected.into(), tolerance), "{found} is not within {tolerance} of {expected:?}");
}
