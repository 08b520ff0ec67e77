//! The reader of version 1. It is frozen: its types describe the bytes, so no change to a live type can alter the format.
//!
//! Each type is read into today's counterpart, whose newer fields keep their defaults.

#[macro_use]
mod wire;

mod assets;
mod commands;
mod views;

use super::{command::Command, error::Result, input::Input};

pub(super) fn read_command(input: &mut Input) -> Result<Command> {
    <commands::Command as wire::Wire>::read(input)
}
