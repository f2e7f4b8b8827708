//! Pseudonyms for one run. They are drawn at random, so no guess at a name can be tested against one.

use anyhow::{Result, anyhow};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub(crate) struct Pseudonyms {
    by_name: HashMap<String, String>,
    /// Wide enough that separate runs are most unlikely to draw the same.
    drawn: HashSet<[u8; 6]>,
}

impl Pseudonyms {
    /// A name that was not recorded stays empty.
    pub(crate) fn replace(&mut self, name: &mut String) -> Result<()> {
        if name.is_empty() {
            return Ok(());
        }
        if !self.by_name.contains_key(name) {
            let pseudonym = self.draw()?;
            self.by_name.insert(name.clone(), pseudonym);
        }
        *name = self.by_name[name.as_str()].clone();
        Ok(())
    }

    fn draw(&mut self) -> Result<String> {
        loop {
            let mut bytes = [0; 6];
            getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot draw a pseudonym: {error}"))?;
            if self.drawn.insert(bytes) {
                return Ok(format!("player-{}", hex::encode(bytes)));
            }
        }
    }
}
