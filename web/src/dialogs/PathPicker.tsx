// A path, which may be typed or found among the server's folders.
import { CornerLeftUp, File, Folder } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useDocument } from "../state/document";
import { FailureReport } from "../ui/basics";
import { type Bound, TextField } from "../ui/fields";
import { byteSize } from "../ui/format";
import { useCall } from "../ui/useCall";

const mostListed = 500;

export function PathPicker({ isFile, value, onChange }: { isFile: boolean } & Bound<string>): ReactNode {
  const [folder, setFolder] = useState("");
  const { reply, failure } = useCall("folder", { path: folder });
  const settings = useCall("settings", { draft: useDocument.getState().draft }).reply;
  const entries =
    reply?.entries.toSorted((left, right) => Number(right.is_folder) - Number(left.is_folder)) ?? [];

  function enter(path: string) {
    setFolder(path);
    if (!isFile) onChange(path);
  }

  return (
    <>
      <TextField
        label={isFile ? "File" : "Folder or data lake address"}
        required
        list="known-places"
        value={value}
        onChange={onChange}
      />
      <datalist id="known-places">
        {[...(settings?.maps ?? []), ...(settings?.connections ?? [])].map((place) => (
          <option key={place} value={place} />
        ))}
      </datalist>
      <FailureReport failure={failure} />
      <div className="browser" role="group" aria-label="Files on this machine">
        <button type="button" aria-label="Up one folder" onClick={() => enter(reply?.parent ?? "")}>
          <CornerLeftUp />
          <span>{reply?.path}</span>
        </button>
        {entries.slice(0, mostListed).map(({ name, path, is_folder, size }) => (
          <button
            key={name}
            type="button"
            aria-label={name}
            aria-current={path === value}
            disabled={!is_folder && !isFile}
            onClick={() => (is_folder ? enter(path) : onChange(path))}
          >
            {is_folder ? <Folder /> : <File />}
            <span>{name}</span>
            {!is_folder && <small>{byteSize(size)}</small>}
          </button>
        ))}
        {entries.length > mostListed && <p className="hint">And more: type the name above.</p>}
        {reply && entries.length === 0 && <p className="hint">This folder is empty.</p>}
      </div>
    </>
  );
}
