//! Tick groups, prerequisites, intervals and timers.

use std::{cell::RefCell, rc::Rc};

use proscenium::{
    asset::Transform,
    world::{Actor, ActorId, Component, Spawn, ThisActor, ThisComponent, Tick, TickGroup, World, WorldWarning},
};

type Log = Rc<RefCell<Vec<(char, f32)>>>;

struct Ticker {
    name: char,
    log: Log,
    /// Spawned in its next tick.
    child: Option<char>,
}

impl Actor for Ticker {
    fn tick(this: &mut ThisActor<'_, Self>, seconds: f32) {
        this.log.borrow_mut().push((this.name, seconds));
        if let Some(name) = this.child.take() {
            this.world.spawn(Spawn::actor(Self { name, log: this.log.clone(), child: None })).unwrap();
        }
    }
}

impl Component for Ticker {
    const TICK: Tick = Tick::EVERY_FRAME.in_group(TickGroup::DuringPhysics);

    fn tick(this: &mut ThisComponent<'_, Self>, seconds: f32) {
        this.log.borrow_mut().push((this.name, seconds));
    }
}

struct Clock {
    world: World,
    log: Log,
}

impl Clock {
    fn new() -> Self {
        Self { world: World::without_scene(), log: Log::default() }
    }

    fn ticker(&self, name: char) -> Ticker {
        Ticker { name, log: self.log.clone(), child: None }
    }

    fn spawn(&mut self, name: char, tick: Tick) -> ActorId {
        let actor = self.world.spawn(Spawn::actor(self.ticker(name))).unwrap();
        self.world.set_tick(actor, tick).unwrap();
        actor
    }

    fn note(&self, name: char) -> impl FnMut(&mut World) + use<> {
        let log = self.log.clone();
        move |_| log.borrow_mut().push((name, 0.0))
    }

    /// Who ran in one frame of a quarter of a second.
    fn frame(&mut self) -> String {
        self.world.tick(0.25);
        self.log.take().into_iter().map(|(name, _)| name).collect()
    }

    fn frames<const N: usize>(&mut self) -> [String; N] {
        std::array::from_fn(|_| self.frame())
    }
}

fn in_group(group: TickGroup) -> Tick {
    Tick::EVERY_FRAME.in_group(group)
}

// TICK-1, TICK-2
#[test]
fn groups_and_timers_run_in_order() {
    let mut clock = Clock::new();
    clock.spawn('e', in_group(TickGroup::PostUpdateWork));
    clock.spawn('c', in_group(TickGroup::PostPhysics));
    let first = clock.spawn('a', Tick::EVERY_FRAME);
    let component = clock.world.add_component(first, clock.ticker('b'), Transform::IDENTITY).unwrap();
    clock.world.set_looping_timer(first, 0.25, clock.note('d')).unwrap();
    assert_eq!(clock.frames(), ["abcde", "abcde"]);

    clock.world.set_active(component, false).unwrap();
    clock.world.set_tick(first, Tick::DISABLED).unwrap();
    assert_eq!(clock.frame(), "cde");
    clock.world.set_active(component, true).unwrap();
    clock.world.set_tick(first, in_group(TickGroup::PostPhysics)).unwrap();
    assert_eq!(clock.frames(), ["bcade", "bcade"]);
}

// TICK-3
#[test]
fn a_tick_follows_its_prerequisites_into_a_later_group() {
    let mut clock = Clock::new();
    let [a, b, c] = ['a', 'b', 'c'].map(|name| clock.spawn(name, Tick::EVERY_FRAME));
    let late = clock.spawn('l', in_group(TickGroup::PostPhysics));
    clock.spawn('z', in_group(TickGroup::PostUpdateWork));
    clock.world.add_tick_prerequisite(a, b).and(clock.world.add_tick_prerequisite(b, c)).unwrap();
    assert_eq!(clock.frame(), "cbalz");
    clock.world.add_tick_prerequisite(b, late).unwrap();
    assert_eq!(clock.frames(), ["clbaz", "clbaz"]);
    clock.world.set_tick(late, Tick::DISABLED.in_group(TickGroup::PostPhysics)).unwrap();
    clock.world.destroy(c);
    assert_eq!(clock.frame(), "baz");
    assert_eq!(clock.world.take_warnings(), []);
}

// TICK-3
#[test]
fn a_cycle_warns_and_each_member_ticks_once() {
    let mut clock = Clock::new();
    let members = [('a', TickGroup::PrePhysics), ('b', TickGroup::PostPhysics), ('c', TickGroup::PrePhysics)]
        .map(|(name, group)| clock.spawn(name, in_group(group)));
    (0..3).for_each(|i| clock.world.add_tick_prerequisite(members[i], members[(i + 1) % 3]).unwrap());
    for frame in clock.frames::<3>() {
        assert!(frame.len() == 3 && "abc".chars().all(|name| frame.contains(name)), "{frame}");
    }
    assert!(matches!(clock.world.take_warnings()[..], [WorldWarning::TickCycle { .. }]));
}

// TICK-3
#[test]
fn a_long_chain_of_prerequisites_needs_no_deep_stack() {
    let mut clock = Clock::new();
    let chain: Vec<_> = (0..50_000).map(|i| clock.spawn(if i == 0 { 'z' } else { 'a' }, Tick::EVERY_FRAME)).collect();
    chain.windows(2).for_each(|pair| clock.world.add_tick_prerequisite(pair[0], pair[1]).unwrap());
    assert_eq!(clock.frame().find('z'), Some(49_999));
}

// TICK-4
#[test]
fn an_actor_spawned_in_any_group_ticks_that_frame() {
    for group in [TickGroup::PrePhysics, TickGroup::PostPhysics, TickGroup::PostUpdateWork] {
        let mut clock = Clock::new();
        let parent = clock.spawn('p', in_group(group));
        clock.world.actor_mut::<Ticker>(parent).unwrap().child = Some('c');
        assert_eq!(clock.frames(), ["pc", if group == TickGroup::PrePhysics { "pc" } else { "cp" }]);
    }
}

// TICK-5
#[test]
fn intervals_and_pause() {
    let mut clock = Clock::new();
    let slow = clock.spawn('s', Tick::EVERY_FRAME.with_interval(0.6));
    (0..7).for_each(|_| clock.world.tick(0.25));
    assert_eq!(clock.log.take(), [('s', 0.25), ('s', 0.75), ('s', 0.75)]);

    clock.spawn('m', Tick::EVERY_FRAME.even_while_paused());
    clock.world.set_timer(slow, 0.5, clock.note('t')).unwrap();
    clock.world.set_paused(true);
    assert_eq!((clock.frames(), clock.world.time()), (["m", "m", "m"].map(String::from), 1.75));
    clock.world.set_paused(false);
    assert_eq!(clock.frames(), ["m", "mt", "sm"]);
}

// TICK-6
#[test]
fn timers_fire_loop_clear_and_end_with_their_actor() {
    let mut clock = Clock::new();
    let [actor, doomed] = [(); 2].map(|()| clock.world.spawn(Spawn::actor(())).unwrap());
    let once = clock.world.set_timer(actor, 0.5, clock.note('o')).unwrap();
    let quick = clock.world.set_looping_timer(actor, 0.125, clock.note('q')).unwrap();
    clock.world.set_looping_timer(doomed, 0.0, clock.note('d')).unwrap();
    assert_eq!(clock.frames(), ["dqq", "dqoq"]);
    assert!(!clock.world.clear_timer(once) && clock.world.clear_timer(quick));
    clock.world.set_timer(actor, 0.25, move |world| _ = world.destroy(doomed)).unwrap();
    assert_eq!(clock.frames(), ["d", ""]);
}

#[test]
fn prerequisites_keep_their_order_when_others_go() {
    let mut clock = Clock::new();
    let last = clock.spawn('x', Tick::EVERY_FRAME);
    let others = ['a', 'b', 'c', 'd', 'e'].map(|name| clock.spawn(name, Tick::EVERY_FRAME));
    others.iter().rev().for_each(|&other| clock.world.add_tick_prerequisite(last, other).unwrap());
    clock.world.destroy(others[4]);
    assert_eq!(clock.frames(), ["dcbax", "dcbax"]);
    clock.world.remove_tick_prerequisite(last, others[3]).unwrap();
    assert_eq!(clock.frame(), "cbaxd");
}
