//! Typed indices, and the collections that they index.

use std::hash::Hash;

use rustc_hash::FxHashMap;
pub use typed_index_collections::TiVec;

/// An index of a [`TiVec`].
pub trait Id: Copy + Ord + Hash + From<usize> + Into<usize> {}

impl<T: Copy + Ord + Hash + From<usize> + Into<usize>> Id for T {}

/// Defines a newtype of `usize` that implements [`Id`] for each name.
macro_rules! define_ids {
    ($($(#[$doc:meta])* $name:ident),+ $(,)?) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                Self(index)
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }
    )+};
}
pub(crate) use define_ids;

/// Returns a table of `count` copies of `value`.
pub fn fill_table<I, T: Clone>(count: usize, value: T) -> TiVec<I, T> {
    vec![value; count].into()
}

/// Returns a table with the index type and length of `items`, filled with `value`.
pub fn fill_table_for<I, Item, T: Clone>(items: &TiVec<I, Item>, value: T) -> TiVec<I, T> {
    fill_table(items.len(), value)
}

/// Returns the values of each of `id_count` ids, in the order of `pairs`.
pub fn group_by_id<I: Id, T>(
    id_count: usize,
    pairs: impl IntoIterator<Item = (I, T)>,
) -> TiVec<I, Vec<T>> {
    let mut groups: Vec<Vec<T>> = std::iter::repeat_with(Vec::new).take(id_count).collect();
    for (id, value) in pairs {
        groups[id.into()].push(value);
    }
    groups.into()
}

/// Assigns consecutive ids to keys, in the order of their first occurrence.
pub struct Interner<K, I>(FxHashMap<K, I>);

impl<K, I> Default for Interner<K, I> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Hash + Eq, I: Id> Interner<K, I> {
    pub fn intern(&mut self, key: K) -> I {
        let next_id = self.0.len().into();
        *self.0.entry(key).or_insert(next_id)
    }

    /// Returns the id in `items` of the item for `key`. A new key pushes `create_item()`.
    pub fn intern_with<T>(
        &mut self,
        key: K,
        items: &mut TiVec<I, T>,
        create_item: impl FnOnce() -> T,
    ) -> I {
        *self.0.entry(key).or_insert_with(|| items.push_and_get_key(create_item()))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
