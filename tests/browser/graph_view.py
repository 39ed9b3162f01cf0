"""Reach into the graph view, whose nodes and edges are paint on a canvas."""

import causal_core as cc
from causal_core.project.file import ENDING, project_bytes

_LOCATE = """(root, [index, a, b]) => {
  const { network, nodes, canvas } = root.view.panes[index];
  const id = (name) => nodes.get().find((node) => node.name === name).id;
  const at = b ? network.body.edges[`${id(a)}>${id(b)}`].edgeType.getPoint(0.5) : network.getPosition(id(a));
  const inside = network.canvasToDOM(at), box = canvas.getBoundingClientRect();
  return [box.x + inside.x, box.y + inside.y];
}"""
_EDGES = """(root, index) => {
  const { nodes, edges } = root.view.panes[index];
  return edges.get().map((edge) => [...edge.ends.map((end) => nodes.get(end).name), edge.kind]);
}"""


def upload_project(visitor, data, *results):
    project = cc.Project(data=data)
    for result in results:
        project.add_run(result)
    visitor.open("/graph")
    sidebar = visitor.page.get_by_test_id("stSidebar")
    sidebar.get_by_text("Project file").click()
    file = {"name": f"work{ENDING}", "mimeType": "application/zip", "buffer": project_bytes(project)}
    sidebar.locator("input[type=file]").set_input_files(file)
    visitor.click("Open it")
    picture(visitor).wait_for()
    visitor.settle()


def picture(visitor):
    return visitor.page.locator(".st-key-graph-picture .graph-view[data-drawn]")


def point_of(visitor, name, target=None, pane=0):
    """Where on the screen a node is, or the middle of the edge from it to `target`."""
    picture(visitor).scroll_into_view_if_needed()
    return picture(visitor).evaluate(_LOCATE, [pane, name, target])


def click_on(visitor, name, target=None, pane=0):
    visitor.page.mouse.click(*point_of(visitor, name, target, pane))
    visitor.settle()


def drawn_edges(visitor, pane=0):
    return {(a, b): kind for a, b, kind in picture(visitor).evaluate(_EDGES, pane)}


def drawn_nodes(visitor):
    return set(picture(visitor).evaluate("root => root.view.panes[0].nodes.map((node) => node.name)"))
