//! Cuts a file's content, or a folder's list of files, to one page.

use base64::prelude::*;
use serde_json::{Value, json};

use super::limit::{Limit, Reply, fitting_prefix, size_of};
use super::lists::Paging;
use crate::error::{Code, Error, Result};
use crate::workspace::{FileContent, FileDetails, FileOrFolder};

pub struct FilePage {
    pub found: FileOrFolder,
    /// A file is paged in bytes, and a folder in files.
    pub paging: Paging,
}

impl Reply for FilePage {
    fn into_json(self, limit: Limit) -> Result<Value> {
        match self.found {
            FileOrFolder::File(file) => page_of_file(file, self.paging, limit),
            FileOrFolder::Folder(files) => self.paging.page("files", files).into_json(limit),
        }
    }
}

/// Offsets and the size count the bytes of the masked text, so a page can begin nowhere inside a secret.
fn page_of_file(file: FileDetails, paging: Paging, limit: Limit) -> Result<Value> {
    let size = match &file.content {
        FileContent::Text(text) => text.len(),
        FileContent::Bytes(bytes) => bytes.len(),
    };
    let start = paging.offset.unwrap_or(0);
    if start > size {
        return Err(Error::new(Code::InvalidArgument, format!("`offset` is past the file's end, at {size} bytes")));
    }
    let mut reply = json!({"path": file.path, "size": size, "revision": file.revision});
    if file.is_masked {
        reply["masked"] = true.into();
    }
    let room =
        limit.bytes.saturating_sub(size_of(&reply) + size_of(&json!({"content_base64": "", "next_offset": size})));
    let wanted_end = start.saturating_add(paging.limit.unwrap_or(size)).min(size);
    // A page is never empty before the end, or the caller could not get past it.
    let end = match &file.content {
        FileContent::Text(text) => {
            let start = text.floor_char_boundary(start);
            let page = fitting_prefix(&text[start..text.floor_char_boundary(wanted_end)], room);
            let end = text.ceil_char_boundary(start + page.len().max(1));
            reply["content"] = text[start..end].into();
            end
        }
        FileContent::Bytes(bytes) => {
            let end = wanted_end.min(start + (room / 4 * 3).max(1));
            reply["content_base64"] = BASE64_STANDARD.encode(&bytes[start..end]).into();
            end
        }
    };
    if end < size {
        reply["next_offset"] = end.into();
    }
    Ok(reply)
}
