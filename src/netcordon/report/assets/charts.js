"use strict";

for (const chart of document.querySelectorAll(".chart")) {
  const { data, layout } = JSON.parse(chart.parentNode.querySelector("script").textContent);
  if (layout.height) chart.style.height = `${layout.height}px`;
  Plotly.newPlot(chart, data, layout, {
    responsive: true,
    displaylogo: false,
    // Named one by one, so that no version of Plotly adds a button that uploads the figure.
    modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
    toImageButtonOptions: { format: "svg" },
  });
}
