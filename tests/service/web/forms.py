"""Reading pages and sending their forms, as a browser without scripts does."""

from selectolax.lexbor import LexborHTMLParser

BROWSER = {"Accept": "text/html"}


def found(reply, selector):
    return [" ".join(node.text().split()) for node in LexborHTMLParser(reply.text).css(selector)]


def follow(api, reply, selector):
    link = LexborHTMLParser(reply.text).css_first(selector).attributes["href"]
    return api.get(link, follow_redirects=True)


def form_of(reply, label):
    """The address and the fields that the first button of this label sends."""
    forms = LexborHTMLParser(reply.text).css("form")
    form, button = next((f, b) for f in forms for b in f.css("button") if b.text() == label)
    fields = {}
    for node in [*form.css("input[name], select, textarea"), button]:
        given = node.attributes
        if node.tag == "select":
            fields[given["name"]] = (node.css("[selected]") or node.css("option"))[0].text()
        elif given.get("type") == "checkbox":
            fields |= {given["name"]: "on"} if "checked" in given else {}
        elif "name" in given:
            fields[given["name"]] = (
                node.text() if node.tag == "textarea" else given.get("value") or ""
            )
    return button.attributes.get("formaction") or form.attributes["action"], fields


def press(api, reply, label, **typed):
    """A field that is typed as None is a box that is not ticked."""
    action, fields = form_of(reply, label)
    data = {name: value for name, value in (fields | typed).items() if value is not None}
    return api.post(action, data=data, headers=BROWSER, follow_redirects=True)


def causes(reply):
    """Each marked field's name, with what is said beside it."""
    page = LexborHTMLParser(reply.text)
    return {
        node.attributes["name"]: page.css_first(
            f"#{node.attributes['aria-describedby'].split()[0]}"
        ).text()
        for node in page.css("[aria-invalid]")
    }
