//! Knows a fight by its content, whichever file it comes from and whatever its players are called there.

use super::Fight;
use sha2::{Digest, Sha256};
use std::fmt;

/// A hash of a fight's target id, and of the exact times and positions of its attacks up to some point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 8]);

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl Fight {
    /// One after each attack, so that a recording which ends sooner gives the start of the same list.
    ///
    /// The last is part of a fight file's name, so the way that they are made must not change.
    pub fn fingerprints(&self) -> Vec<Fingerprint> {
        let mut hash = Sha256::new_with_prefix(self.target_id.0.to_le_bytes()).chain_update([self.guest]);
        let mut fingerprints = Vec::with_capacity(self.attacks.len());
        for attack in &self.attacks {
            hash.update(attack.seen.0.to_le_bytes());
            if let Some(click) = attack.click {
                for point in [attack.eye, click] {
                    hash.update(point.to_array().map(f64::to_le_bytes).as_flattened());
                }
            }
            let digest = hash.clone().finalize();
            fingerprints.push(Fingerprint(std::array::from_fn(|index| digest[index])));
        }
        fingerprints
    }
}
