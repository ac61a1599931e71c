//! Chooses and checks the names and locations of new files and folders, by the rules of Bruno's app.

use crate::error::{Code, Error, Result};
use crate::model::{Format, names_a_device};
use crate::workspace::catalog::layout::CollectionLayout;
use crate::workspace::disk::file_names::{ENVIRONMENTS, FileRole, has_marker, is_skipped};
use crate::workspace::disk::location::Location;
use crate::workspace::transaction::Transaction;

const NAME_BYTES: usize = 255;
/// A derived name is shorter than the limit, to leave room for a number and an extension.
const DERIVED_NAME_BYTES: usize = 200;

/// Checks a name that the caller gave for a file or folder. Characters that some systems refuse become `-`.
pub fn given(name: &str) -> Result<String> {
    if name.contains(['/', '\\', '\0']) {
        return Err(refusal(name, "it is a path").hint("give one name here, and the folder in its own argument"));
    }
    usable(name, sanitise(name))
}

/// Derives the name of a file or folder from the `title` that people see.
pub fn derived(title: &str) -> Result<String> {
    let name = sanitise(title);
    let name = name.trim_start_matches(|letter: char| letter.is_whitespace() || ".-".contains(letter));
    usable(title, sanitise(&name[..name.floor_char_boundary(DERIVED_NAME_BYTES)]))
}

/// Returns `filename`, or else a name derived from `title`. It ends in `extension`, unless `filename` already ends in
/// the usual extension of `format`.
pub fn for_file(filename: Option<&str>, title: &str, format: Format, extension: &str) -> Result<String> {
    let Some(filename) = filename else { return Ok(derived(title)? + extension) };
    let extension = if filename.ends_with(format.extension()) { format.extension() } else { extension };
    let stem = [Format::Yml, Format::Bru].into_iter().find_map(|any| any.stem(filename));
    usable(filename, given(stem.unwrap_or(filename))? + extension)
}

/// Returns the extension that `file` has, with its dot.
pub fn extension_of(file: &Location, format: Format) -> &'static str {
    format.extensions().iter().copied().find(|known| file.name().ends_with(known)).unwrap_or(format.extension())
}

/// Yields `name`, `name 2`, `name 3` and so on.
pub fn numbered(name: &str) -> impl Iterator<Item = String> {
    (1_u64..).map(move |number| if number == 1 { name.to_owned() } else { format!("{name} {number}") })
}

fn sanitise(name: &str) -> String {
    let name = name.replace(|letter: char| letter < ' ' || "<>:\"/\\|?*".contains(letter), "-");
    let name = name.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '-');
    name.trim_end_matches(|letter: char| letter.is_whitespace() || letter == '.').to_owned()
}

fn usable(asked: &str, name: String) -> Result<String> {
    match name.len() {
        0 => Err(refusal(asked, "it has no letter that a name can hold")),
        length if length > NAME_BYTES => Err(refusal(asked, &format!("it is longer than {NAME_BYTES} bytes"))),
        _ if names_a_device(&name) => Err(refusal(asked, "Windows keeps it for a device")),
        _ => Ok(name),
    }
}

fn refusal(name: &str, reason: &str) -> Error {
    let name: String = name.chars().take(100).collect();
    Error::new(Code::InvalidArgument, format!("{name:?} cannot name a file or folder: {reason}"))
        .hint("give another name; a `filename` or `folder_name` may differ from the `name`")
}

/// Refuses a path whose missing folders could not be made under exactly those names.
pub fn check_missing_folders(folder: &Location) -> Result<()> {
    for missing in folder.self_and_ancestors().take_while(|folder| !folder.exists()) {
        let name = given(missing.name())?;
        if name != missing.name() {
            return Err(refusal(missing.name(), "some systems refuse it").hint(format!("use `{name}`")));
        }
    }
    Ok(())
}

/// Refuses a folder for a collection where no listing would find it, or where it would mix with environments.
pub fn check_collection_folder(folder: &Location) -> Result<()> {
    for part in folder.self_and_ancestors() {
        let Some(parent) = part.parent() else { break };
        if is_skipped(part.name()) {
            return Err(refusal(part.name(), "no search for collections enters it"));
        }
        if part.name() == ENVIRONMENTS && (parent.parent().is_none() || has_marker(&parent)) {
            return Err(refusal(part.name(), "Bruno keeps it for environments"));
        }
    }
    Ok(())
}

/// Resolves the folder for new items, which need not exist. The default is the collection itself.
pub fn target_folder(layout: &CollectionLayout, folder_path: Option<&str>) -> Result<Location> {
    let folder = layout.item_location(folder_path.unwrap_or("."))?;
    check_missing_folders(&folder)?;
    Ok(folder)
}

/// Returns the location of the folder `name` in `parent`, if Bruno would see a folder there.
pub fn folder_location(layout: &CollectionLayout, parent: &Location, name: &str) -> Result<Location> {
    layout.item_location(layout.pathname(&parent.child(name)?))
}

/// Returns the location of the file `name` in `folder`, if Bruno would see a request there.
pub fn request_location(layout: &CollectionLayout, folder: &Location, name: &str) -> Result<Location> {
    let stem = layout.format.stem(name).unwrap_or_default();
    let is_reserved = ["collection", "folder"].iter().any(|reserved| stem.eq_ignore_ascii_case(reserved));
    if is_reserved || layout.format.role(name) != Some(FileRole::Request) {
        return Err(refusal(name, "Bruno keeps it for a collection's or a folder's own settings"));
    }
    folder_location(layout, folder, name)
}

/// Finds a free location in `folder` for a request with any `title`, by adding a number if necessary.
pub fn free_request_location(
    transaction: &Transaction,
    layout: &CollectionLayout,
    folder: &Location,
    title: &str,
) -> Result<Location> {
    let locate = |name: &str| request_location(layout, folder, &format!("{name}{}", layout.format.extension()));
    first_free(transaction, derived(title).as_deref().unwrap_or("request"), locate)
}

/// Finds a free location in `parent` for a folder with any `title`, by adding a number if necessary.
pub fn free_folder_location(
    transaction: &Transaction,
    layout: &CollectionLayout,
    parent: &Location,
    title: &str,
) -> Result<Location> {
    first_free(transaction, derived(title).as_deref().unwrap_or("folder"), |name| folder_location(layout, parent, name))
}

pub(super) fn first_free(
    transaction: &Transaction,
    name: &str,
    locate: impl Fn(&str) -> Result<Location>,
) -> Result<Location> {
    for candidate in numbered(name) {
        match locate(&candidate) {
            Ok(location) if transaction.is_taken(&location) => {}
            // A name that is refused, such as `folder`, may be accepted with a number.
            Err(_) if candidate == name => {}
            outcome => return outcome,
        }
    }
    Err(refusal(name, "every number after it is taken"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_becomes_a_name_that_every_system_takes() {
        for (title, expected) in [
            ("Get user: by/id?", Some("Get user- by-id-")),
            ("../../etc", Some("etc")),
            (" .git. ", Some("git")),
            ("Zoë\n", Some("Zoë-")),
            ("...", None),
            ("com1", None),
        ] {
            assert_eq!(derived(title).ok().as_deref(), expected, "{title:?}");
        }
        assert_eq!(derived(&"é".repeat(300)).unwrap().len(), DERIVED_NAME_BYTES);
    }

    #[test]
    fn a_filename_may_come_with_or_without_an_extension() {
        let name = |filename, extension| for_file(Some(filename), "", Format::Yml, extension).ok();
        assert_eq!(
            [name("a", ".yml"), name("a.yaml", ".yml"), name("a.yml", ".yaml")],
            [(); 3].map(|()| Some("a.yml".into()))
        );
        assert_eq!([name("../a", ".yml"), name(".yml", ".yml"), name(&"a".repeat(253), ".yml")], [None, None, None]);
    }
}
