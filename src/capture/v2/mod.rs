//! Version 2, which is written and read. Fields, variants and commands have tags, so the schema grows by new tags.
//!
//! Never change or reuse a tag, its type or its default: files rely on them.

#[macro_use]
mod codec;

mod assets;
mod commands;
mod effects;
mod sensors;
mod unbatched;
mod views;

pub(super) use codec::Encoder;
use codec::Stored;

use super::{command::Command, error::Result, input::Input};

pub(super) fn write_command(command: &Command, out: &mut Encoder) {
    command.put(out);
}

pub(super) fn read_command(input: &mut Input) -> Result<Command> {
    input.get()
}
