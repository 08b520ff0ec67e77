//! Reading a capture, frame by frame.

use std::io::{BufReader, Read, Seek, SeekFrom};

use super::{
    CaptureError,
    chunks::{self, HEADER_BYTES, Kind, Next},
    command::Command,
    error::Result,
    input::Input,
    playback::Playback,
    v1, v2,
};
use crate::command::{View, Writer};

/// What comes after a capture's last whole frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Its end.
    Complete,
    /// Nothing more: the recording, or a copy of it, was interrupted.
    CutShort,
    /// Bytes that fail their checksum.
    Damaged,
}

/// A capture that is being played. Each recorded picture is a frame.
pub struct Replay<File> {
    file: BufReader<File>,
    frame_count: u64,
    ending: Ending,
    frame_bytes: u64,
    read_command: fn(&mut Input) -> Result<Command>,
    frames_played: u64,
    playback: Playback,
}

impl<File: Read + Seek> Replay<File> {
    /// Reads the file through once, to check it and count its frames. One frame, with the assets that are new in it, may
    /// unpack to 16 GiB.
    pub fn new(file: File) -> Result<Self> {
        Self::with_limit(file, 16 << 30)
    }

    /// The same, with another limit on a frame.
    pub fn with_limit(file: File, frame_bytes: u64) -> Result<Self> {
        let (mut file, mut frame_count) = (BufReader::new(file), 0);
        file.rewind()?;
        let read_command = if chunks::read_header(&mut file)? == 1 { v1::read_command } else { v2::read_command };
        let ending = loop {
            match chunks::read(&mut file, frame_bytes)? {
                Next::Chunk(chunk) if chunk.kind == Kind::End => break Ending::Complete,
                Next::Chunk(chunk) => frame_count += u64::from(chunk.kind == Kind::Frame),
                Next::CutShort => break Ending::CutShort,
                Next::Damaged => break Ending::Damaged,
            }
        };
        file.seek(SeekFrom::Start(HEADER_BYTES))?;
        Ok(Self {
            file,
            frame_count,
            ending,
            frame_bytes,
            read_command,
            frames_played: 0,
            playback: Playback::default(),
        })
    }

    /// How many frames can be played.
    pub fn frame_count(&self) -> u64 {
        self.frame_count
    }

    /// What comes after them.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// How many have been played.
    pub fn frame(&self) -> u64 {
        self.frames_played
    }

    /// Writes the next frame's changes, and returns its view, to draw or to read. `None` after the last.
    pub fn next_frame(&mut self, writer: &mut Writer) -> Result<Option<View>> {
        let Some(view) = self.skip_frame(writer)? else { return Ok(None) };
        self.playback.draw_other_views(writer).map(|()| Some(view))
    }

    /// The same, but draws nothing: the frame's other reads are left out, and its viewports wait for the next frame
    /// that is not skipped.
    pub fn skip_frame(&mut self, writer: &mut Writer) -> Result<Option<View>> {
        let playback = &mut self.playback;
        while self.frames_played < self.frame_count {
            if playback.input.is_empty() {
                let Next::Chunk(chunk) = chunks::read(&mut self.file, self.frame_bytes)? else {
                    return Err(CaptureError::damaged("it has fewer frames than it says"));
                };
                playback.start_packet(chunk.commands()?);
                continue;
            }
            match (self.read_command)(&mut playback.input)? {
                Command::Show(view) => {
                    self.frames_played += 1;
                    return playback.own_view(view).map(Some);
                }
                command => playback.run(command, writer)?,
            }
        }
        Ok(None)
    }

    /// Removes all that it has added, and goes back to before the first frame.
    pub fn rewind(&mut self, writer: &mut Writer) -> Result<()> {
        self.frames_played = 0;
        self.playback.clear(writer)?;
        Ok(self.file.seek(SeekFrom::Start(HEADER_BYTES)).map(drop)?)
    }
}

impl<File> std::fmt::Debug for Replay<File> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Replay(at {} of {})", self.frames_played, self.frame_count)
    }
}
