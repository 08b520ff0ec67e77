//! Special moves between a server (S), the pawn's owner (O) and another client (X).

use super::{
    special_moves::{CORRECT, acrobats},
    stage::*,
    wire::*,
};

type Entry = fn(&mut World, PawnId) -> Option<Result<MoveOutcome, MoveError>>;

/// On which machines a hook has run since the last call, as often as it has.
fn ran(party: &mut Party, hook: &str) -> String {
    party.run(10);
    party
        .machines_mut()
        .zip(["S", "O", "X"])
        .map(|(machine, name)| name.repeat(times(&machine.hooks(), hook)))
        .collect()
}

fn reset(party: &mut Party, name: Option<&str>) {
    let controller = party.controller(0);
    controller.server_dictate_special_move(&mut party.server, Some("Wave")).unwrap();
    controller.server_dictate_special_move(&mut party.server, name).unwrap();
    party.run(10);
    party.forget_hooks();
}

// MOVE-1, MOVE-4, MOVE-6
#[test]
fn each_entry_point_reaches_the_machines_of_the_table() {
    trace_hooks();
    let starts: [(Entry, [&str; 3]); 5] = [
        (|world, pawn| Some(pawn.do_special_move(world, "Hold", false)), ["SX", "O", "X"]),
        (
            |world, pawn| Some(pawn.controller(world)?.do_special_move(world, "Hold", false)),
            ["SOX", "SOX", "no controller"],
        ),
        (
            |world, pawn| Some(pawn.controller(world)?.client_to_server_do_special_move(world, Some("Hold"))),
            ["refused", "SX", "no controller"],
        ),
        (
            |world, pawn| Some(pawn.controller(world)?.server_to_client_do_special_move(world, Some("Hold"))),
            ["O", "O", "no controller"],
        ),
        (
            |world, pawn| Some(pawn.controller(world)?.server_dictate_special_move(world, Some("Hold"))),
            ["SOX", "refused", "no controller"],
        ),
    ];
    let ends: [(Entry, [&str; 3]); 4] = [
        (|world, pawn| Some(pawn.end_special_move(world)), ["SX", "O", "X"]),
        (|world, pawn| Some(pawn.local_end_special_move(world)), ["refused", "SOX", "refused"]),
        (|world, pawn| Some(pawn.server_end_special_move(world)), ["SOX", "refused", "refused"]),
        (|world, pawn| Some(pawn.controller(world)?.end_special_move(world)), ["SOX", "SOX", "no controller"]),
    ];
    for url in ["Flat", "Flat?listen"] {
        let mut party = Party::host(acrobats, url).with(2);
        let rows = starts
            .iter()
            .map(|row| (row, None, "Hold.started"))
            .chain(ends.iter().map(|row| (row, Some("Hold"), "Hold.ended")));
        for (row, ((entry, cells), running, hook)) in rows.enumerate() {
            for (caller, &expected) in cells.iter().enumerate() {
                reset(&mut party, running);
                let machine = party.machines_mut().nth(caller).unwrap();
                let pawn = pawn_of(machine, 0);
                let found = match (entry(machine, pawn), ran(&mut party, hook)) {
                    (None, _) => "no controller".into(),
                    (Some(Err(MoveError::Refused(_))), ran) => format!("refused{ran}"),
                    (_, ran) => ran,
                };
                assert_eq!(found, expected, "row {row}, called on machine {caller} of {url}");
            }
        }
    }
}

// MOVE-4, MOVE-6
#[test]
fn a_listen_hosts_own_pawn_runs_each_move_once() {
    trace_hooks();
    let mut party = Party::host(acrobats, "Flat?listen").with(1);
    let entries: [(Entry, &str); 3] = [
        (|world, pawn| Some(pawn.controller(world)?.do_special_move(world, "Hold", false)), "SO"),
        (|world, pawn| Some(pawn.controller(world)?.server_dictate_special_move(world, Some("Hold"))), "SO"),
        (|world, pawn| Some(pawn.controller(world)?.server_to_client_do_special_move(world, Some("Hold"))), "S"),
    ];
    for (entry, expected) in entries {
        let pawn = party.server.pawn();
        entry(&mut party.server, pawn).unwrap().unwrap();
        assert_eq!(ran(&mut party, "Hold.started"), expected);
        pawn.local_end_special_move(&mut party.server).unwrap();
        assert_eq!(ran(&mut party, "Hold.ended"), expected);
    }
}

// MOVE-5
#[test]
fn while_it_handles_the_owners_call_the_server_may_use_the_owners_entry_point() {
    trace_hooks();
    let mut party = Party::host(acrobats, "Flat").with(2);
    let pawn = party.clients[0].pawn();
    party.clients[0].call_rpc(pawn, CORRECT, ()).unwrap();
    assert_eq!(ran(&mut party, "Wave.started"), "SX");
}

// MOVE-7, MOVE-9, MOVE-10
#[test]
fn a_pending_move_is_sent_when_it_starts_and_a_rejected_one_is_taken_back() {
    trace_hooks();
    let mut party = Party::host(acrobats, "Flat").with(2);
    let ask = |party: &mut Party, name, is_forced| {
        party.clients[0].player().do_special_move(&mut party.clients[0], name, is_forced)
    };
    reset(&mut party, Some("Hold"));
    assert_eq!(
        (ask(&mut party, "Wave", false), ran(&mut party, "client_to_server_do_special_move")),
        (Err(MoveError::Rejected), "".into())
    );
    switch_on(&["chains"]);
    assert_eq!(
        (ask(&mut party, "Wave", false), ran(&mut party, "Wave.started")),
        (Ok(MoveOutcome::Pending), "".into())
    );
    party.clients[0].player().end_special_move(&mut party.clients[0]).unwrap();
    assert_eq!(ran(&mut party, "Wave.started"), "SOX");

    // The owner's force holds on the server, unless the move forbids it.
    for (switches, running) in [(["no force"], "Wave"), (["cannot"], "Hold")] {
        switch_on(&switches);
        ask(&mut party, "Hold", true).unwrap();
        party.run(10);
        assert!(party.machines().all(|machine| pawn_of(machine, 0).special_move(machine) == Some(running)));
    }
    reset(&mut party, None);
    switch_on(&["the server cannot"]);
    ask(&mut party, "Roll", false).unwrap();
    assert_eq!(ran(&mut party, "Roll.ended"), "O");
}

// MOVE-10
#[test]
fn what_the_server_sends_is_forced_restarts_on_a_repeat_and_reaches_late_joiners() {
    trace_hooks();
    let mut party = Party::host(acrobats, "Flat").with(2);
    switch_on(&["cannot"]);
    for _ in 0..2 {
        party.controller(0).do_special_move(&mut party.server, "Hold", true).unwrap();
        assert_eq!(ran(&mut party, "Hold.started"), "SOX");
    }
    let late = &party.with(1).clients[2];
    assert_eq!(pawn_of(late, 0).special_move(late), Some("Hold"));
}
