"""The queries in the articles of ../shared/background run as their authors wrote them."""

import re
import unittest

from support import ROOT, DatabaseTest, output_of, psql

ARTICLES = ROOT.parent / "shared" / "background"
TABLES = {
    "StormEvents": "State:string, BeginLocation:string, EndLocation:string, EndTime:datetime, "
    "StormSummary:dynamic, EpisodeNarrative:string, EventNarrative:string",
    "PopulationData": "State:string, OtherState:string, Population:long",
    "EventsFromLiveStream": "CreatedAt:datetime, Type:string, Actor:dynamic",
    "DeviceTelemetry": "Timestamp:datetime, DeviceId:string, Temperature:real, "
    "BatteryLevel:real",
    "DeviceTelemetry5m": "Timestamp:datetime, DeviceId:string, MaxTemp:real, Readings:long",
    "DeviceMetadata": "DeviceId:string, Site:string, DeviceType:string",
    "AlertEvents": "Timestamp:datetime, DeviceId:string, AlertType:string",
    "weatherstationreadings": "name:string, temperature:real",
}
STARTS = r"let \w+ =|set \w+ =|print |materialized_view\(|\.show queries"
FIRST_LINE = rf"(?:{STARTS}).*|(?:{'|'.join(TABLES)}) *"
NEXT_LINE = r"(?:[|(;)]| +\S|let |cluster\(|datetime\(|Calendar ).*|\w+ *"
QUERY = re.compile(rf"^(?:{FIRST_LINE})(?:\n(?:{NEXT_LINE})$)+", re.MULTILINE)


@unittest.skipUnless(ARTICLES.is_dir(), "the articles are no part of the project")
class Background(DatabaseTest):
    def test_each_query_runs(self):
        output_of(psql('CREATE DATABASE "Samples"'))
        self.addCleanup(psql, 'DROP DATABASE "Samples" WITH (FORCE)')
        samples = {"PGDATABASE": "Samples"}
        output_of(psql("CREATE EXTENSION logs_am", samples))
        for table, columns in TABLES.items():
            output_of(self.command("kql", f".create table {table} ({columns})", env=samples))
        view = "DeviceTelemetry | summarize arg_max(Timestamp, *) by DeviceId"
        command = f".create materialized-view DeviceLastSeen on table DeviceTelemetry {{ {view} }}"
        output_of(self.command("kql", command, env=samples))

        queries = [
            query
            for name in ("billion-rows", "joins", "streaming-habits", "time-filters")
            for query in QUERY.findall((ARTICLES / f"{name}.txt").read_text())
        ]
        self.assertGreaterEqual(len(queries), 45)
        for query in queries:
            with self.subTest(query):
                straight = re.sub("[\u2018\u2019]", "'", query)
                output_of(self.command("kql", straight, env=samples))
                if straight != query:
                    self.assertIn("curly quote", self.command("kql", query, env=samples).stderr)
