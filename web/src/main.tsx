import { CircleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { Editor } from "./editor/Editor";
import { loadLibrary } from "./m/assistance";
import { RunBanner } from "./runs/RunBanner";
import { Runs } from "./runs/Runs";
import { onKeyDown } from "./shortcuts";
import { isDirty, open, useDocument } from "./state/document";
import { rejoinRun } from "./state/run";
import { attempt, useShell } from "./state/shell";
import { TopBar } from "./TopBar";
import { IconButton } from "./ui/basics";
import { Menu } from "./ui/Menu";
import "./styles/index.css";

function Page(): ReactNode {
  const { view, dialog, menu, notice } = useShell();
  const opened = useDocument((state) => state.draft.path !== "");
  return (
    <>
      {opened && <TopBar />}
      <RunBanner />
      {opened && (view === "editor" ? <Editor /> : <Runs />)}
      {dialog}
      {menu && <Menu key={menu.label} menu={menu} />}
      {notice && (
        <div className="notice" role="alert">
          <CircleAlert />
          <span>{notice}</span>
          <IconButton icon={X} label="Dismiss" onClick={() => useShell.setState({ notice: "" })} />
        </div>
      )}
    </>
  );
}

useDocument.subscribe(() => useShell.setState({ notice: "" }));
addEventListener("keydown", onKeyDown);
addEventListener("beforeunload", (event) => isDirty(useDocument.getState()) && event.preventDefault());
createRoot(document.getElementById("root") ?? document.body).render(<Page />);
attempt(() => open(decodeURIComponent(location.hash.slice(1)) || undefined));
attempt(loadLibrary);
attempt(rejoinRun);
