import { Sparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import { edit, selectedQuery, useDocument } from "../state/document";
import { attempt } from "../state/shell";
import { Button, EmptyState, FailureReport } from "../ui/basics";
import { CodeEditor } from "../ui/CodeEditor";
import { FormulaBar } from "./FormulaBar";
import { PreviewPane } from "./PreviewPane";
import { Queries } from "./Queries";
import { QuerySettings } from "./QuerySettings";
import { getDataMenu, Toolbar } from "./Toolbar";

function Welcome(): ReactNode {
  return (
    <EmptyState icon={Sparkles} title="Start with some data">
      <p>Each click becomes a step of M, in a dataflow that pqflow run and Git both understand.</p>
      <div className="starts">
        {getDataMenu()
          .slice(0, -1)
          .map(({ label, icon, disabled, run }) => (
            <Button key={label} icon={icon} disabled={disabled} onClick={() => attempt(() => run?.())}>
              {label.replace("…", "")}
            </Button>
          ))}
      </div>
    </EmptyState>
  );
}

/** For a mashup.pq that does not parse, and so has no queries to list. */
function Repair(): ReactNode {
  const { draft, failure } = useDocument();
  const [text, setText] = useState(draft.mashup);
  return (
    <form
      className="repair"
      onSubmit={(event) => {
        event.preventDefault();
        const lineEnd = /\r?\n/.exec(draft.mashup)?.[0] ?? "\n";
        attempt(() => edit([{ verb: "set_mashup", text: text.replaceAll(/\r?\n/g, lineEnd) }]));
      }}
    >
      <FailureReport failure={failure} />
      <CodeEditor
        label="mashup.pq"
        code={text}
        scope={{ names: [], columns: [] }}
        readOnly={draft.read_only}
        onChange={setText}
      />
      <Button type="submit" look="primary" disabled={text === draft.mashup}>
        Apply
      </Button>
    </form>
  );
}

export function Editor(): ReactNode {
  const state = useDocument();
  const { outline } = state;
  const query = selectedQuery(state);
  const step = query?.steps.find((each) => each.name === state.step);
  if (!outline) return <Repair key={state.draft.mashup} />;
  return (
    <>
      <Toolbar />
      <div className="panes">
        <Queries outline={outline} />
        <main>
          {query && step ? (
            <>
              <FormulaBar query={query.name} step={step.name} code={step.code} />
              <PreviewPane query={query} />
            </>
          ) : (
            <Welcome />
          )}
        </main>
        {query && <QuerySettings query={query} outline={outline} />}
      </div>
    </>
  );
}
