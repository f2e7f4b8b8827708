pub mod capture;
pub mod keys;
pub mod model;
pub mod transport;
