//! Small, so that the log of its whole pipeline is too.
pub enum Shape {
    Circle(f64),
    Named(String, Box<Shape>),
}

fn area(shape: &Shape) -> f64 {
    match shape {
        Shape::Circle(radius) => 3.14 * radius * radius,
        Shape::Named(_, inner) => area(inner),
    }
}

pub fn total(shapes: Vec<Shape>, skip: usize) -> f64 {
    shapes[skip..].iter().map(area).sum()
}
