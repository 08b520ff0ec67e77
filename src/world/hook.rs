//! The hooks of actors and components as values, with their arguments.

use glam::Vec3;

use super::{ActorId, ComponentId, Object};

/// Where something ran into a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The collider's actor.
    pub actor: ActorId,
    /// The collider.
    pub component: ComponentId,
    /// The point of it that was touched.
    pub point: Vec3,
    /// The direction out of it there.
    pub normal: Vec3,
    /// How far a cast went first.
    pub distance: f32,
}

/// Why play ends for an actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EndPlayReason {
    /// It was destroyed.
    Destroyed,
    /// Its world is making way for another.
    LevelTransition,
    /// Its level was hidden.
    RemovedFromWorld,
    /// The game is ending.
    Quit,
}

/// A hook, or a step of the engine's own, as it was entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookCall {
    /// The world's frame.
    pub frame: u64,
    /// Its name, such as `begin_play`.
    pub hook: &'static str,
    /// What it ran on; `None` for a step of the whole world.
    pub object: Option<Object>,
    /// That one, or its actor.
    pub actor: Option<ActorId>,
    /// The name of that one's class, or else of its type.
    pub class: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) enum Hook {
    BeginPlay,
    Tick(f32),
    EndPlay(EndPlayReason),
    // Of actors.
    Hit(Impact),
    BeginOverlap(ActorId),
    EndOverlap(ActorId),
    CreateComponents,
    PreRegisterAllComponents,
    PostActorCreated,
    PostLoad,
    OnConstruction,
    PreInitializeComponents,
    PostInitializeComponents,
    Destroyed,
    // Of components.
    OnRegister,
    Activate,
    InitializeComponent,
    Deactivate,
    UninitializeComponent,
    OnUnregister,
}

impl Hook {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::BeginPlay => "begin_play",
            Self::Tick(_) => "tick",
            Self::EndPlay(_) => "end_play",
            Self::Hit(_) => "hit",
            Self::BeginOverlap(_) => "begin_overlap",
            Self::EndOverlap(_) => "end_overlap",
            Self::CreateComponents => "create_components",
            Self::PreRegisterAllComponents => "pre_register_all_components",
            Self::PostActorCreated => "post_actor_created",
            Self::PostLoad => "post_load",
            Self::OnConstruction => "on_construction",
            Self::PreInitializeComponents => "pre_initialize_components",
            Self::PostInitializeComponents => "post_initialize_components",
            Self::Destroyed => "destroyed",
            Self::OnRegister => "on_register",
            Self::Activate => "activate",
            Self::InitializeComponent => "initialize_component",
            Self::Deactivate => "deactivate",
            Self::UninitializeComponent => "uninitialize_component",
            Self::OnUnregister => "on_unregister",
        }
    }
}
