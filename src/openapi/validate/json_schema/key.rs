//! Names the units into which schemas are divided, and gives each a number.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use parking_lot::Mutex;

use crate::openapi::pointer::Pointer;
use crate::openapi::schema::Direction;

pub type UnitId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Schema(Pointer, Context),
    /// This is a `oneOf`, which is exclusive, or an `anyOf`.
    Union {
        branches: Vec<UnitId>,
        is_exclusive: bool,
    },
    /// This is a `not` of a unit.
    Not(UnitId),
    /// This is the `pattern` at a place.
    Pattern(Pointer),
    /// This is the format `date-time`.
    DateTime,
}

/// What the meaning of a schema depends on beside its own keywords.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Context {
    pub direction: Direction,
    /// These properties are never required, because another schema of the same value marks them as one-way.
    pub one_way_properties: BTreeSet<String>,
    /// A named schema extends this one, so a discriminator that is inherited from here need not know the value.
    pub is_extended: bool,
    /// The schema lies under a `not`, where a keyword that is not checked would refuse every value.
    pub is_negated: bool,
}

impl Context {
    pub fn new(direction: Direction) -> Self {
        Self { direction, one_way_properties: BTreeSet::new(), is_extended: false, is_negated: false }
    }
}

#[derive(Default)]
pub struct Keys(Mutex<IndexSet<Key>>);

impl Keys {
    pub fn id(&self, key: Key) -> UnitId {
        self.0.lock().insert_full(key).0
    }

    pub fn schema(&self, place: &Pointer, context: &Context) -> UnitId {
        self.id(Key::Schema(place.clone(), context.clone()))
    }

    pub fn union(&self, places: impl IntoIterator<Item = Pointer>, context: &Context, is_exclusive: bool) -> UnitId {
        let branches = places.into_iter().map(|place| self.schema(&place, context)).collect();
        self.id(Key::Union { branches, is_exclusive })
    }

    pub fn key(&self, id: UnitId) -> Key {
        self.0.lock()[id].clone()
    }
}
