// The browser's own cost: direct DOM calls for this one surface. It interprets no components.
export function mount(out) {
  out.style.cssText = "display:flex;flex-direction:column;gap:8px";
  const template = document.createElement("div");
  template.style.cssText = "display:flex;gap:16px";
  template.innerHTML =
    '<p style="margin:0"> </p><p style="margin:0"> </p><button><p style="margin:0">Open</p></button>';
  const statuses = [];
  const add = (item) => {
    const row = template.cloneNode(true);
    row.children[0].firstChild.data = item.name;
    statuses.push(Object.assign(row.children[1].firstChild, { data: item.status }));
    out.append(row);
  };
  const apply = ({ path, value }) => {
    const [, , index, field] = path.split("/");
    if (field) statuses[index].data = value;
    else if (index) add(value);
    else value.items.forEach(add);
  };
  return {
    send: (messages) => messages.forEach((m) => m.updateDataModel && apply(m.updateDataModel)),
    root: () => out,
  };
}
