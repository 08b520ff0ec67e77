//! Characters that play an animation graph, on every machine.

use std::sync::Arc;

use proscenium::{animation::*, import::load_gltf};

use super::{stage::*, wire::*};

struct Reload(Montage);

impl SpecialMove for Reload {
    fn montage(&self) -> Option<&Montage> {
        Some(&self.0)
    }
}

/// The legs play the default clips. The graph adds a slot for the arms, and the pitch of the gaze.
fn troopers() -> Project {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/game/Trooper.glb");
    let model = Arc::new(load_gltf(file, &Default::default()).unwrap().model);
    project(move |classes| {
        let (clip, own) = (|name| model.clip(name).unwrap(), model.clone());
        let pitches = BlendSpace::line("pitch", [(0.0, clip("Aim")), (1.0, clip("AimUp"))]).unwrap();
        let arms = Layer::new("Arms").masked(model.skeleton.find("Chest").unwrap(), 1.0).looping("Aim", pitches);
        classes
            .variant("Trooper", "Character")
            .defaults(|mesh: &mut CharacterMesh| {
                (mesh.model, mesh.graph) = (Some(own), AnimationGraph::new([arms]).ok())
            })
            .defaults(|own: &mut CharacterMovement| own.faces_control_rotation = true)
            .special_move("Reload", Reload(Montage::new(clip("Reload")).in_slot("Arms")));
        classes.variant("Drill", "Rules").defaults(|mode: &mut BaseMode| mode.pawn_class = Some("Trooper"));
    })
}

/// Of the trooper that is farthest along -Z.
fn node(world: &World, name: &str) -> Affine3A {
    let z = |actor: &ActorId| world.position(*actor).unwrap().z;
    let trooper = world.actors_of_class("Trooper").min_by(|a, b| z(a).total_cmp(&z(b))).unwrap();
    let animator = world.component::<Animator>(world.find_component::<Animator>(trooper).unwrap()).unwrap();
    animator.model_from_node(animator.skeleton().find(name).unwrap()).unwrap()
}

#[test]
fn others_see_a_character_aim_and_run_on_while_it_reloads() {
    let mut party = Party::host(troopers, "Flat?game=Drill").with(2);
    let run = |party: &mut Party| {
        let places: Vec<_> = (0..40)
            .map(|_| {
                let owner = &mut party.clients[0];
                owner.pawn().add_movement_input(owner, Vec3::NEG_Z);
                party.run(1);
                ["LeftKnee", "LeftHand"].map(|name| {
                    node(&party.clients[1], name).translation.z - node(&party.clients[1], "Hips").translation.z
                })
            })
            .collect();
        [0, 1].map(|part| {
            places.iter().map(|all| all[part]).fold(f32::MIN, f32::max)
                - places.iter().map(|all| all[part]).fold(f32::MAX, f32::min)
        })
    };
    party.clients[0].player().get_mut(&mut party.clients[0]).unwrap().pitch = 0.5;
    run(&mut party);
    for machine in party.machines() {
        assert!((node(machine, "Chest").transform_vector3(Vec3::Z).y - 0.5f32.sin()).abs() < 0.03);
    }
    let [stride, swing] = run(&mut party);
    assert!(stride > 0.3 && swing < 0.01, "{stride} {swing}");
    party.clients[0].player().do_special_move(&mut party.clients[0], "Reload", false).unwrap();
    let [stride, swing] = run(&mut party);
    assert!(stride > 0.3 && swing > 0.2, "{stride} {swing}");
}
