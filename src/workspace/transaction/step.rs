//! The changes that a transaction makes on the disk.

use super::checksum::Checksum;
use crate::workspace::disk::location::Location;

/// Each `expected` is what must still be there when the step is applied. `None` means that nothing may be there.
pub enum Step {
    MakeFolder(Location),
    Write { file: Location, content: Content, access: Access, expected: Option<Checksum> },
    Rename { from: Location, to: Location },
    Remove { entry: Location, expected: Option<Checksum> },
}

pub enum Content {
    Bytes(Vec<u8>),
    CopyOf(Location),
}

/// Says who may read a file that is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// The file keeps its mode. A new file gets the mode that the umask allows.
    Unchanged,
    /// The file keeps its mode, except that nobody may execute it.
    NotExecutable,
    OwnerOnly,
}

impl Step {
    /// Returns the entry that this step makes, replaces or removes.
    pub fn target(&self) -> &Location {
        match self {
            Self::MakeFolder(target)
            | Self::Write { file: target, .. }
            | Self::Rename { to: target, .. }
            | Self::Remove { entry: target, .. } => target,
        }
    }
}
