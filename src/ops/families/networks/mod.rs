//! The building blocks of neural networks, with their gradients.

mod channels;
mod lstm;
mod windows;

pub fn define(all: &mut super::Registry) {
    windows::define(all);
    channels::define(all);
    lstm::define(all);
}
