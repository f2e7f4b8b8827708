//! Every difference between game versions that the decoders meet. A new version is a row in `VERSIONS`.

use crate::model::Refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemForm {
    /// A varint id, of which 0 ends the item.
    Compact,
    /// A fixed id, and a stack id with its kind.
    KindedStack,
    PlainStack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TransactionForm {
    /// Earlier values tell which fields follow.
    Implied,
    /// Fields are optional, and some have a second presence byte.
    DoublyOptional,
    Optional,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputFlags {
    BitSet,
    OptionalList,
    List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub link_tail_size: usize,
    pub input_has_aim: bool,
    pub input_flags: InputFlags,
    pub ability_layer_size: usize,
    pub height_maps: usize,
    pub height_map_size: usize,
    pub transaction: TransactionForm,
    pub transaction_item: ItemForm,
    pub spawn_item: ItemForm,
    pub attack_has_hand: bool,
    pub metadata_repeats_type: bool,
    pub absolute_has_completion: bool,
    pub delta_has_options: bool,
    pub delta_has_ticks: bool,
    pub chunks_have_options: bool,
    pub block_seats: bool,
}

const V685: Layout = Layout {
    link_tail_size: 2,
    input_has_aim: false,
    input_flags: InputFlags::BitSet,
    ability_layer_size: 18,
    height_maps: 1,
    height_map_size: 256,
    transaction: TransactionForm::Implied,
    transaction_item: ItemForm::Compact,
    spawn_item: ItemForm::Compact,
    attack_has_hand: false,
    metadata_repeats_type: false,
    absolute_has_completion: false,
    delta_has_options: false,
    delta_has_ticks: false,
    chunks_have_options: false,
    block_seats: false,
};
const V712: Layout = Layout { link_tail_size: 6, ..V685 };
const V748: Layout = Layout { input_has_aim: true, ..V712 };
const V776: Layout = Layout { ability_layer_size: 22, ..V748 };
const V818: Layout = Layout { height_maps: 2, ..V776 };
const V975: Layout = Layout { absolute_has_completion: true, ..V818 };
const V1001: Layout =
    Layout { transaction: TransactionForm::DoublyOptional, transaction_item: ItemForm::KindedStack, ..V975 };
const V2168: Layout = Layout {
    input_flags: InputFlags::OptionalList,
    transaction_item: ItemForm::PlainStack,
    spawn_item: ItemForm::PlainStack,
    metadata_repeats_type: true,
    delta_has_options: true,
    chunks_have_options: true,
    ..V1001
};
const V2193: Layout = Layout {
    input_flags: InputFlags::List,
    height_map_size: 272,
    transaction: TransactionForm::Optional,
    delta_has_ticks: true,
    ..V2168
};
const V2225: Layout = Layout { attack_has_hand: true, block_seats: true, ..V2193 };

/// Protocol number, first game version and layout of each release and checked preview, oldest first.
pub(crate) const VERSIONS: &[(u32, &str, Layout)] = &[
    (685, "1.21.0", V685),
    (686, "1.21.2", V685),
    (712, "1.21.20", V712),
    (729, "1.21.30", V712),
    (748, "1.21.40", V748),
    (766, "1.21.50", V748),
    (776, "1.21.60", V776),
    (786, "1.21.70", V776),
    (800, "1.21.80", V776),
    (818, "1.21.90", V818),
    (819, "1.21.93", V818),
    (827, "1.21.100", V818),
    (844, "1.21.111", V818),
    (859, "1.21.120", V818),
    (860, "1.21.124", V818),
    (898, "1.21.130", V818),
    (924, "1.26.0", V818),
    (944, "1.26.10", V818),
    (975, "1.26.20", V975),
    (1001, "1.26.30", V1001),
    (2168, "1.26.40", V2168),
    (2169, "1.26.45", V2168),
    (2192, "1.26.50 preview", V2193),
    (2193, "1.26.50", V2193),
    (2225, "1.26.60", V2225),
    (2259, "1.26.70 preview", V2225),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Protocol {
    pub number: u32,
    /// The release whose layout is used: this one, or the newest before it.
    pub read_as: u32,
    /// `None` for a protocol that the table lacks.
    pub game: Option<&'static str>,
    pub layout: &'static Layout,
}

impl Protocol {
    pub(crate) fn new(number: u32) -> Result<Protocol, Refusal> {
        let (read_as, game, layout) =
            VERSIONS.iter().rfind(|row| row.0 <= number).ok_or(Refusal::OldProtocol(number))?;
        Ok(Protocol { number, read_as: *read_as, game: (*read_as == number).then_some(*game), layout })
    }
}
