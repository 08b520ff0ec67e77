//! What stands in for virtual functions: a role's trait, its table of hooks, its defaults and its handle, from one list.

use crate::asset::Transform;

/// What a hook without a default returns, and any hook of an actor that is gone.
pub(crate) trait Absent {
    fn absent() -> Self;
}

macro_rules! absent {
    ($($type:ty,)*) => {$(
        impl Absent for $type {
            fn absent() -> Self {
                Self::default()
            }
        }
    )*};
}

absent!((), bool, Transform, glam::Vec3, [glam::Vec2; 2],);

impl<T> Absent for Option<T> {
    fn absent() -> Self {
        None
    }
}

impl<T> Absent for Result<T, String> {
    fn absent() -> Self {
        Err("the game is not running".into())
    }
}

/// After `=` comes a hook's default, a function of the world, the handle and the arguments. After `as` comes another
/// name for the handle's method, where the hook's own is taken by the remote call that leads to it.
macro_rules! hooks {
    (
        $(#[$trait_doc:meta])*
        $Trait:ident: $Bound:path, $This:ident, $Id:ident, $Base:ident, $Hooks:ident;
        $(
            $(#[$doc:meta])*
            $vis:vis fn $hook:ident $(as $alias:ident)? ($($argument:ident: $type:ty),*) $(-> $result:ty)? $(= $default:path)?;
        )*
    ) => {
        $(#[$trait_doc])*
        pub trait $Trait: $Bound + 'static {
            $(
                $(#[$doc])*
                fn $hook(this: &mut $This<'_, Self> $(, $argument: $type)*) $(-> $result)? {
                    $Base::$hook(this $(, $argument)*)
                }
            )*
        }

        impl $Trait for () {}

        #[allow(unused_variables, reason = "some defaults do nothing")]
        impl $Base {
            $(
                #[doc = concat!("The default of [`", stringify!($Trait), "::", stringify!($hook), "`], or the parent's in a class that extends one.")]
                #[allow(clippy::ptr_arg, reason = "it has the hook's signature")]
                pub fn $hook<T: $Trait>(this: &mut $This<'_, T> $(, $argument: $type)*) $(-> $result)? {
                    let id = $Id(this.id());
                    if let Some(parent) = this.parent_role::<$Hooks>() {
                        return (parent.$hook)(this.world, id $(, $argument)*);
                    }
                    hooks!(@default (this.world, id $(, $argument)*) $($default)?)
                }
            )*
        }

        #[derive(Debug)]
        pub(crate) struct $Hooks {
            $($hook: fn(&mut $crate::world::World, $Id $(, $type)*) $(-> $result)?,)*
        }

        impl $Hooks {
            pub fn of<T: $Trait>() -> &'static Self {
                &const { Self { $($hook: |world, id $(, $argument)*| <T as $Trait>::$hook(&mut $This::new(world, id.0) $(, $argument)*),)* } }
            }
        }

        impl $Id {
            $(hooks!(@call $Trait, $vis $hook $($alias)? ($($argument: $type),*) $(-> $result)?);)*
        }
    };
    (@default ($($argument:expr),*)) => { $crate::gameplay::Absent::absent() };
    (@default ($($argument:expr),*) $default:path) => { $default($($argument),*) };
    (@call $Trait:ident, $vis:vis $hook:ident ($($rest:tt)*) $($result:tt)*) => {
        hooks!(@call $Trait, $vis $hook $hook ($($rest)*) $($result)*);
    };
    (@call $Trait:ident, $vis:vis $hook:ident $name:ident ($($argument:ident: $type:ty),*) $(-> $result:ty)?) => {
        #[doc = concat!("Calls its [`", stringify!($Trait), "::", stringify!($hook), "`].")]
        $vis fn $name(self, world: &mut $crate::world::World $(, $argument: $type)*) $(-> $result)? {
            match self.enter(world, stringify!($hook)) {
                Some(hooks) => world.guarded(|world| (hooks.$hook)(world, self $(, $argument)*)),
                None => $crate::gameplay::Absent::absent(),
            }
        }
    };
}

/// Gives the handle of a role that actors play its methods, and adds the function that registers a class for the role.
macro_rules! actor_role {
    ($Trait:ident, $Id:ident, $Base:ident, $Hooks:ident, $register:ident, $getter:ident, $parents:literal) => {
        impl $Id {
            /// The actor, if it is alive and has this role.
            pub fn of(world: &World, actor: ActorId) -> Option<Self> {
                Self(actor).alive(world).filter(|id| id.get(world).is_some())
            }

            /// Its handle as an actor.
            pub fn actor(self) -> ActorId {
                self.0
            }

            /// The role's fields, for as long as any hook of the actor can run.
            pub fn get(self, world: &World) -> Option<&$Base> {
                world.part(self.0)
            }

            /// The same, to change.
            pub fn get_mut(self, world: &mut World) -> Option<&mut $Base> {
                world.part_mut(self.0)
            }

            pub(super) fn alive(self, world: &World) -> Option<Self> {
                world.is_alive(self.0).then_some(self)
            }

            pub(super) fn edit<R>(self, world: &mut World, edit: impl FnOnce(&mut $Base) -> R) -> Option<R> {
                self.get_mut(world).map(edit)
            }

            fn enter(self, world: &mut World, hook: &'static str) -> Option<&'static $Hooks> {
                world.log_hook(self.0, hook);
                Some(self.get(world)?.hooks)
            }
        }

        impl From<$Id> for ActorId {
            fn from(id: $Id) -> Self {
                id.0
            }
        }

        impl From<$Id> for $crate::world::Object {
            fn from(id: $Id) -> Self {
                id.0.into()
            }
        }

        impl<T: $Trait> ThisActor<'_, T> {
            #[doc = concat!("Its handle as a [`", stringify!($Trait), "`].")]
            pub fn $getter(&self) -> $Id {
                $Id(self.id())
            }
        }

        impl $crate::class::Classes {
            #[doc = concat!("A class with the hooks of [`", stringify!($Trait), "`]. It derives from ", $parents, ".")]
            pub fn $register<T: $Trait + Clone + Default>(
                &mut self,
                name: &'static str,
                parent: &'static str,
            ) -> $crate::class::ClassBuilder<'_, T> {
                let role = Some(std::any::TypeId::of::<T>()).filter(|&role| role != std::any::TypeId::of::<()>());
                let class = self.actor::<T>(name, parent).defaults(|base: &mut $Base| base.hooks = $Hooks::of::<T>());
                class.change(move |class| (class.role_type, class.role_hooks) = (role, Some($Hooks::of::<T>() as _)))
            }
        }
    };
}

/// The same for a role that outlives maps, and so is no actor.
macro_rules! object_role {
    ($Trait:ident, $Id:ident, $Base:ident, $Hooks:ident, $register:ident) => {
        #[doc = concat!("Has the default hooks of [`", stringify!($Trait), "`].")]
        #[derive(Debug)]
        #[non_exhaustive]
        pub struct $Base;

        impl $Id {
            /// An object of the class with this name.
            pub(crate) fn create(world: &mut World, class: &str) -> Result<Self, $crate::class::ClassError> {
                $crate::gameplay::Objects::create::<$Hooks>(world, class).map(Self)
            }

            fn enter(self, world: &mut World, hook: &'static str) -> Option<&'static $Hooks> {
                $crate::gameplay::Objects::enter(world, self.0, hook)
            }
        }

        impl $crate::class::Classes {
            #[doc = concat!("A class of [`", stringify!($Trait), "`], for the project's config to name.")]
            pub fn $register<T: $Trait + Default>(&mut self, name: &'static str) {
                $crate::gameplay::Objects::register::<T, _>(self, name, $Hooks::of::<T>());
            }
        }
    };
}
