//! Making lists and taking them apart. Appending is `cbind`.

use super::prelude::*;
use crate::data::List;

pub fn define(all: &mut Registry) {
    all.define(
        "list(...items: any)",
        "A list of any values. Either every item is named, as in `list(a=1, b=X)`, or none.",
    )
    .shape_all(|items| Ok(Info::list(items.iter().map(|&item| (None, item.clone())))))
    .costs_nothing()
    .eval_all(|items| List::new(items.iter_mut().map(std::mem::take).collect(), None).map(Value::from));

    all.define("namedList(...pairs: any)", "A list from names and values in turn.")
        .internal()
        .shape_all(|pairs| {
            Ok(Info::list(pairs.chunks(2).map(|pair| (pair[0].constant().map(Scalar::to_text), pair[1].clone()))))
        })
        .costs_nothing()
        .eval_all(|pairs| {
            let names = pairs.iter().step_by(2).map(Value::text).collect::<Result<_>>()?;
            List::new(pairs.iter_mut().skip(1).step_by(2).map(std::mem::take).collect(), Some(names)).map(Value::from)
        });

    all.define("as.list(L: list)", "The list inside a list of one, such as `L[2]`. Any other list is given back.")
        .shape(|[list]| {
            Ok(match (list.items(), list.rows()) {
                (Some([(_, inner @ Info::List(_))]), _) => inner.clone(),
                (_, None | Some(1)) => Info::LIST,
                _ => list.clone(),
            })
        })
        .costs_nothing()
        .eval(|[list]| Ok(if let [inner @ Value::List(_)] = list.list()?.items() { inner.clone() } else { list }));

    all.define(
        "remove(L: list, position: scalar) -> (rest, removed)",
        "The list without one item, and a list of that item alone.",
    )
    .shape(|[list, position]| {
        crate::ops::get("index").check(&[list, position, &Info::Absent, &Info::Absent, &Info::Absent])?;
        Ok(Info::Results(
            [list.rows().map(|length| length.saturating_sub(1)), Some(1)].map(Info::list_of_length).into(),
        ))
    })
    .costs_nothing()
    .eval(|[list, position]| {
        let mut list = list.into_list()?;
        let position =
            position.scalar()?.as_text().map_or_else(|| Ok(position.size()? - 1), |name| list.position(name))?;
        let removed = list.remove(position);
        Ok([list, removed])
    });
}
