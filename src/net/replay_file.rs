//! A replay that has been read and checked.

use std::path::Path;

use super::{
    message::{take, take_fields},
    replay_format::{Event, Frame, MAGIC, MOST_BYTES, ReplayError, VERSION},
};

/// What a replay holds.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReplayInfo {
    /// Its length.
    pub seconds: f32,
    /// The maps that it goes through, each with the seconds at which it starts.
    pub maps: Vec<(f32, String)>,
    /// The unique ids of those who played: the [replay users](crate::world::World::replay_users) while it was recorded.
    pub users: Vec<u64>,
}

impl ReplayInfo {
    /// Reads and checks a whole replay, as for a list of a player's matches.
    pub fn read(file: impl AsRef<Path>) -> Result<Self, ReplayError> {
        ReplayFile::read(file.as_ref()).map(|file| file.info)
    }
}

pub(super) struct ReplayFile {
    /// Whole frames. A last one that was cut short, as by a crash, is left out.
    pub frames: Vec<u8>,
    /// The server's time in the first frame that has a map.
    pub start: f64,
    pub info: ReplayInfo,
}

impl ReplayFile {
    pub fn read(file: &Path) -> Result<Self, ReplayError> {
        let bytes = match file.metadata().is_ok_and(|about| about.len() > MOST_BYTES) {
            true => Err("it is larger than the limit of 2 GiB".into()),
            false => std::fs::read(file).map_err(|error| error.to_string()),
        };
        bytes.and_then(Self::parse).map_err(|why| ReplayError::new(file, why))
    }

    fn parse(mut bytes: Vec<u8>) -> Result<Self, String> {
        let header = bytes.strip_prefix(MAGIC).and_then(|rest| rest.split_first_chunk());
        let (&version, mut rest) = header.ok_or("it is not a replay of a match")?;
        if u32::from_le_bytes(version) != VERSION {
            return Err(format!("it is of version {}, and this program reads {VERSION}", u32::from_le_bytes(version)));
        }
        let header_length = bytes.len() - rest.len();
        let (mut info, mut start, mut last, mut classes) = (ReplayInfo::default(), None, 0.0, 0);
        loop {
            let damaged = |info: &ReplayInfo| format!("it is damaged after {:.1} seconds", info.seconds);
            let (Frame { time, events }, after) = match postcard::take_from_bytes(rest) {
                Err(postcard::Error::DeserializeUnexpectedEnd) => break,
                frame => frame
                    .ok()
                    .filter(|(frame, _): &(Frame, _)| (last..1e9).contains(&frame.time))
                    .ok_or_else(|| damaged(&info))?,
            };
            (rest, last) = (after, time);
            for event in events {
                let are_fields = |fields: Vec<u8>| take_fields(&mut &fields[..]).is_some();
                let is_sound = match event {
                    Event::Map(name) => {
                        info.maps.push(((time - *start.get_or_insert(time)) as f32, name));
                        true
                    }
                    Event::User(user) => {
                        info.users.push(user);
                        true
                    }
                    Event::Class { fields, calls, .. } => {
                        classes += 1;
                        fields.len().max(calls.len()) <= 256
                    }
                    Event::Open { class, fields, .. } => usize::from(class) < classes && are_fields(fields),
                    Event::Update { fields, .. } => are_fields(fields),
                    Event::Destroy(_) | Event::Call(_) | Event::Unload(_) => true,
                };
                is_sound.then_some(()).ok_or_else(|| damaged(&info))?;
            }
            info.seconds = start.map_or(0.0, |start| (time - start) as f32);
        }
        bytes.truncate(bytes.len() - rest.len());
        bytes.drain(..header_length);
        Ok(Self { frames: bytes, start: start.ok_or("nothing was recorded in it")?, info })
    }

    /// The frame at an offset, if it is not later than this many seconds into the replay. The offset moves past it.
    pub fn next_frame(&self, offset: &mut usize, seconds: f64) -> Option<Frame> {
        let mut rest = &self.frames[*offset..];
        take::<f64>(&mut { rest }).filter(|time| (time - self.start) as f32 <= seconds as f32)?;
        take(&mut rest).inspect(|_| *offset = self.frames.len() - rest.len())
    }
}
