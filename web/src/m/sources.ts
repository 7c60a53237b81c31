// The M that reads from a folder, or from a connection of pqflow.toml.
import { type Code, joined, m, steps, syntax, text } from "./code";

export interface Connector {
  label: string;
  /** The addresses for which it is the first choice. */
  suits: RegExp;
  /** What it needs beside the connection, if that is not a path below it. */
  asks?: "Database" | "Driver";
  source(address: string, answer: string): Code;
}

const ofAddress = (callee: string) => (address: string) => m`${syntax(callee)}(${text(address)})`;
const hostOf = (address: string): string => address.split("/")[2] ?? "";

function ofServer(callee: string, server = hostOf) {
  return (address: string, database: string) =>
    m`${syntax(callee)}(${joined([text(server(address)), text(database)])})`;
}

function sqlServer(address: string): string {
  const [host = "", instance, database] = address.split("/").slice(2);
  return host.replace(":", ",") + (database === undefined ? "" : `\\${instance}`);
}

function odbcDriver(address: string, driver: string): Code {
  const { hostname, port, pathname } = new URL(address);
  const settings = Object.entries({
    driver: `{${driver}}`,
    server: hostname,
    port,
    database: pathname.slice(1),
  });
  return ofAddress("Odbc.DataSource")(
    settings.flatMap(([name, value]) => (value ? `${name}=${value}` : [])).join(";"),
  );
}

export const connectors: Connector[] = [
  { label: "PostgreSQL", suits: /^postgresql:/, asks: "Database", source: ofServer("PostgreSQL.Database") },
  {
    label: "SQL Server",
    suits: /^sqlserver:/,
    asks: "Database",
    source: ofServer("Sql.Database", sqlServer),
  },
  { label: "MySQL", suits: /^mysql:/, asks: "Database", source: ofServer("MySQL.Database") },
  { label: "ODBC driver", suits: /^odbc:/, asks: "Driver", source: odbcDriver },
  {
    label: "ODBC data source",
    suits: /^dsn:/,
    source: (address) => ofAddress("Odbc.DataSource")(address.replace("dsn://", "dsn=")),
  },
  {
    label: "Data Lake Storage",
    suits: /^(az|abfss):|\.(dfs|blob)\./,
    source: ofAddress("AzureStorage.DataLake"),
  },
  { label: "SharePoint folder", suits: /\.sharepoint\./, source: ofAddress("SharePoint.Files") },
  { label: "OData feed", suits: /odata/i, source: ofAddress("OData.Feed") },
  {
    label: "Web API (JSON)",
    suits: /^https?:/,
    source: (address) => m`Json.Document(Web.Contents(${text(address)}))`,
  },
  { label: "Web file", suits: /^https?:/, source: ofAddress("Web.Contents") },
  { label: "Folder", suits: /^/, source: ofAddress("Folder.Files") },
];

export const sourceQuery = (source: Code): Code => steps(["Source", source]);
