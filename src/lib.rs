pub mod audit;
pub mod bedrock;
pub mod capture;
pub mod keys;
pub mod model;
pub mod timeline;
pub mod tracker;
pub mod transport;
