import * as bargauge from "@grafana/grafana-foundation-sdk/bargauge";
import * as common from "@grafana/grafana-foundation-sdk/common";
import * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import * as heatmap from "@grafana/grafana-foundation-sdk/heatmap";
import { DataqueryBuilder, PromQueryFormat } from "@grafana/grafana-foundation-sdk/prometheus";
import * as stat from "@grafana/grafana-foundation-sdk/stat";
import * as table from "@grafana/grafana-foundation-sdk/table";
import * as timeseries from "@grafana/grafana-foundation-sdk/timeseries";
import { ratio, type Share } from "./queries.js";

// biome-ignore lint/suspicious/noTemplateCurlyInString: this is Grafana's syntax for a variable.
export const DATASOURCE = { type: "prometheus", uid: "${datasource}" };

/** Each query by its legend. */
type Queries = Readonly<Record<string, string>>;

function targets(queries: Queries): DataqueryBuilder[] {
  return Object.entries(queries).map(([legend, expr], at) =>
    new DataqueryBuilder()
      .refId(String.fromCharCode(65 + at))
      .expr(expr)
      .legendFormat(legend),
  );
}

function instant(queries: Queries): DataqueryBuilder[] {
  return targets(queries).map((target) => target.instant());
}

function last(): common.ReduceDataOptionsBuilder {
  return new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]);
}

/** Grafana's default turns red at 80, whatever the unit. */
function neutral(): dashboard.FieldColorBuilder {
  return new dashboard.FieldColorBuilder().mode(dashboard.FieldColorModeId.Fixed).fixedColor("blue");
}

/** A rate over the whole range, beside the count that it rests on. */
export function rate(title: string, description: string, share: Share, counted: string): stat.PanelBuilder {
  return new stat.PanelBuilder()
    .title(title)
    .description(description)
    .datasource(DATASOURCE)
    .targets(instant({ rate: ratio(share), [counted]: `round(${share.whole})` }))
    .unit("percentunit")
    .overrideByQuery("B", [{ id: "unit", value: "locale" }])
    .reduceOptions(last())
    .colorScheme(neutral())
    .graphMode(common.BigValueGraphMode.None)
    .textMode(common.BigValueTextMode.ValueAndName)
    .span(6)
    .height(5);
}

export function lines(title: string, unit: string, queries: Queries): timeseries.PanelBuilder {
  return new timeseries.PanelBuilder()
    .title(title)
    .datasource(DATASOURCE)
    .targets(targets(queries))
    .unit(unit)
    .min(0)
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .span(12)
    .height(8);
}

export function bars(title: string, queries: Queries): bargauge.PanelBuilder {
  return new bargauge.PanelBuilder()
    .title(title)
    .datasource(DATASOURCE)
    .targets(instant(queries))
    .reduceOptions(last())
    .colorScheme(neutral())
    .orientation(common.VizOrientation.Horizontal)
    .min(0)
    .decimals(0)
    .span(8)
    .height(8);
}

export function buckets(title: string, expr: string): heatmap.PanelBuilder {
  return new heatmap.PanelBuilder()
    .title(title)
    .datasource(DATASOURCE)
    .targets(targets({ "{{le}}": expr }).map((target) => target.format(PromQueryFormat.Heatmap)))
    .span(12)
    .height(8);
}

export function labels(title: string, expr: string): table.PanelBuilder {
  return new table.PanelBuilder()
    .title(title)
    .datasource(DATASOURCE)
    .targets(instant({ "": expr }).map((target) => target.format(PromQueryFormat.Table)))
    .withTransformation({ id: "organize", options: { excludeByName: { Time: true, Value: true } } })
    .span(24)
    .height(7);
}
