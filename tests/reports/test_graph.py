from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from podium.model.record import Item
from podium.views import graph


@given(st.lists(st.sets(st.integers(0, 30), max_size=4), max_size=30))
def test_no_boxes_overlap_and_each_is_right_of_what_it_waits_for(needs):
    tickets = [
        Item(id=f"t{n}", title="", status="landed", depends_on=tuple(f"t{m}" for m in after if m < n))
        for n, after in enumerate(needs)
    ]
    laid = graph.of_tickets(SimpleNamespace(tickets=tickets[::-1]))
    places = {node.id: (x, y) for node, x, y in laid.boxes} if laid else {}
    assert all(places[name][0] < places[ticket.id][0] for ticket in tickets for name in ticket.depends_on)
    for id, (x, y) in places.items():
        assert y + graph.HEIGHT <= laid.height
        assert all(x != u or abs(y - v) > graph.HEIGHT for other, (u, v) in places.items() if other != id)
