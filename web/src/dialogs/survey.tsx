// Combine files, and Get data from one file: the dialog for what `pqflow combine` does.
import { CircleAlert, CircleCheck, Info } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Answer, Survey, SurveyRequest } from "../api";
import { iconOfType } from "../editor/icons";
import { findType } from "../m/types";
import { addQuery, useDocument } from "../state/document";
import { showDialog } from "../state/shell";
import { Button, FailureReport, Spinner } from "../ui/basics";
import { Dialog } from "../ui/Dialog";
import { SelectField, TextField } from "../ui/fields";
import { counted, grouped, lastName } from "../ui/format";
import { useCall } from "../ui/useCall";
import { PathPicker } from "./PathPicker";

type Setting = Exclude<keyof SurveyRequest, "folder" | "is_file">;

interface Question {
  setting: Setting;
  /** As the survey's remedies name it. */
  option: string;
  label: string;
  choices?: [value: string, label: string][];
  /** Null for a setting that is not made file by file. */
  read: ((text: string) => string | number | boolean) | null;
}

const isTrue = (text: string): boolean => text === "true";
const codePages: [string, string][] = [
  ["1252", "1252: Western European"],
  ["1250", "1250: Central European"],
  ["1251", "1251: Cyrillic"],
  ["932", "932: Japanese"],
  ["936", "936: Chinese"],
];

const questions: Question[] = [
  {
    setting: "day_first",
    option: "--dates",
    label: "Date order",
    choices: [
      ["true", "Day first"],
      ["false", "Month first"],
    ],
    read: isTrue,
  },
  {
    setting: "decimal_comma",
    option: "--decimal",
    label: "Decimal mark",
    choices: [
      ["true", "Comma"],
      ["false", "Point"],
    ],
    read: isTrue,
  },
  { setting: "code_page", option: "--encoding", label: "Encoding", choices: codePages, read: Number },
  {
    setting: "delimiter",
    option: "--delimiter",
    label: "Delimiter",
    choices: [
      [",", "Comma"],
      [";", "Semicolon"],
      ["\t", "Tab"],
      ["|", "Bar"],
    ],
    read: String,
  },
  { setting: "sheet", option: "--sheet", label: "Sheet", read: String },
  { setting: "header_row", option: "--header-row", label: "Header row", read: Number },
  { setting: "footer_rows", option: "--footer-rows", label: "Footer rows", read: Number },
  { setting: "text_columns", option: "--text", label: "Keep this column as text", read: null },
  { setting: "null_texts", option: "--null", label: "Read this text as null", read: null },
  { setting: "excluded", option: "--exclude", label: "Leave out", read: null },
];

interface Choice {
  question: Question;
  /** Empty for all the files. */
  file: string;
  text: string;
}

function settingsOf(choices: Choice[]): Partial<SurveyRequest> {
  const settings: Record<string, (string | Answer<unknown>)[]> = {};
  for (const { question, file, text } of choices) {
    (settings[question.setting] ??= []).push(
      question.read ? { pattern: file, value: question.read(text) } : text,
    );
  }
  return settings;
}

function Asking({ question, onAnswer }: { question: Question; onAnswer: (text: string) => void }): ReactNode {
  const [text, setText] = useState("");
  if (question.choices)
    return (
      <SelectField
        label={question.label}
        options={[["", "Choose…"], ...question.choices]}
        value=""
        onChange={onAnswer}
      />
    );
  const commit = () => {
    if (text !== "") onAnswer(text);
    setText("");
  };
  return (
    <TextField
      label={question.label}
      type={question.read === Number ? "number" : "text"}
      min={0}
      value={text}
      onChange={setText}
      onBlur={commit}
      onKeyDown={(event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        commit();
      }}
    />
  );
}

const mostFilesListed = 200;

function Files({ survey, onChoice }: { survey: Survey; onChoice: (choice: Choice) => void }): ReactNode {
  const problems = Map.groupBy(survey.problems, (problem) => problem.file);
  const rank = ({ path, differences }: Survey["files"][number]) =>
    problems.has(path) ? 0 : differences.length > 0 ? 1 : 2;
  const files = survey.files.toSorted((left, right) => rank(left) - rank(right));
  const exclusion = questions.find((question) => question.setting === "excluded");
  return (
    <ul className="surveyed" aria-label="Files">
      {files.slice(0, mostFilesListed).map((file) => (
        <li key={file.path} className={["failed", "differs", ""][rank(file)]}>
          {[<CircleAlert key={0} />, <Info key={1} />, <CircleCheck key={2} />][rank(file)]}
          <div>
            <strong>{file.path}</strong>
            {file.differences.length > 0 && (
              <p>Differs: {file.differences.map((each) => each.text).join("; ")}</p>
            )}
            {problems.get(file.path)?.map(({ line, cause, remedy }) => {
              const asked = questions.filter(
                (question) => question !== exclusion && remedy.includes(question.option),
              );
              return (
                <div key={cause}>
                  <p>
                    {line === null ? "" : `Line ${line}: `}
                    {cause}
                  </p>
                  <div className="field-row">
                    {asked.map((question) => (
                      <Asking
                        key={question.setting}
                        question={question}
                        onAnswer={(text) => onChoice({ question, file: file.path, text })}
                      />
                    ))}
                    {exclusion && files.length > 1 && (
                      <Button onClick={() => onChoice({ question: exclusion, file: "", text: file.path })}>
                        Leave this file out
                      </Button>
                    )}
                  </div>
                </div>
              );
            })}
          </div>
          {!problems.has(file.path) && <small>{counted(file.rows, "row")}</small>}
        </li>
      ))}
      {files.length > mostFilesListed && (
        <li className="hint">And {grouped(files.length - mostFilesListed)} more.</li>
      )}
    </ul>
  );
}

function summaryOf({ files, problems, other_files }: Survey): string {
  const odd = files.filter((file) => file.differences.length > 0).length;
  const troubled = new Set(problems.map((problem) => problem.file)).size;
  return [
    `${counted(files.length, "file")}, ${counted(
      files.reduce((rows, file) => rows + file.rows, 0),
      "row",
    )}.`,
    odd > 0 &&
      `${grouped(odd)} ${odd === 1 ? "differs" : "differ"} from the rest, and will be read accordingly.`,
    troubled > 0 && `${grouped(troubled)} cannot be read without a guess or a loss.`,
    other_files.length > 0 &&
      `Left out, of no known format: ${other_files.slice(0, 5).join(", ")}${other_files.length > 5 ? " and more" : ""}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function Findings({ title, path, isFile }: { title: string; path: string; isFile: boolean }): ReactNode {
  const [name, setName] = useState(isFile ? lastName(path).replace(/\.[^.]*$/, "") : lastName(path));
  const [choices, setChoices] = useState<Choice[]>([]);
  const { draft } = useDocument.getState();
  const {
    reply: survey,
    failure,
    loading,
  } = useCall("survey", { draft, folder: path, is_file: isFile, ...settingsOf(choices) });
  const section = loading ? undefined : survey?.section;
  const choose = (choice: Choice) => setChoices([...choices, choice]);
  return (
    <Dialog
      title={title}
      about={path}
      wide
      action={isFile ? "Create" : "Combine"}
      disabled={!section}
      otherActions={
        <Button onClick={() => showDialog(<SurveyDialog isFile={isFile} initial={path} />)}>Back</Button>
      }
      onSubmit={() => addQuery({ verb: "import", name, section: section ?? "" })}
    >
      <TextField label="Query name" required value={name} onChange={setName} />
      <FailureReport failure={failure} />
      <p role="status" className="summary">
        {loading && <Spinner />}
        {loading ? "Reading every row" : survey && summaryOf(survey)}
      </p>
      {survey && (
        <div className="survey" aria-busy={loading}>
          <Files survey={survey} onChoice={choose} />
          <ul className="surveyed" aria-label="Columns">
            {survey.columns.map(({ name, type }) => {
              const Icon = iconOfType(type);
              return (
                <li key={name}>
                  <Icon />
                  <div>{name}</div>
                  <small>{findType(type)?.label ?? type}</small>
                </li>
              );
            })}
          </ul>
        </div>
      )}
      {choices.length > 0 && (
        <div className="chips">
          {choices.map((choice, index) => (
            <button
              key={index}
              type="button"
              title="Take this back"
              onClick={() => setChoices(choices.toSpliced(index, 1))}
            >
              {choice.question.label}:{" "}
              {choice.question.choices?.find(([value]) => value === choice.text)?.[1] ?? choice.text}
              {choice.question.read && choice.file && ` (${choice.file})`} ×
            </button>
          ))}
        </div>
      )}
      <details>
        <summary>Settings for {isFile ? "the file" : "all files"}</summary>
        <div className="field-grid">
          {questions.map((question) => (
            <Asking
              key={question.setting}
              question={question}
              onAnswer={(text) => choose({ question, file: "", text })}
            />
          ))}
        </div>
      </details>
    </Dialog>
  );
}

export function SurveyDialog({ isFile, initial = "" }: { isFile: boolean; initial?: string }): ReactNode {
  const [path, setPath] = useState(initial);
  const title = isFile ? "Get data from a file" : "Combine files";
  const about = `CSV, Excel, JSON or Parquet. ${isFile ? "Its layout and types are detected." : "Subfolders count, and the files need not be alike."}`;
  return (
    <Dialog
      title={title}
      about={about}
      action="Next"
      onSubmit={() => showDialog(<Findings title={title} path={path} isFile={isFile} />)}
    >
      <PathPicker isFile={isFile} value={path} onChange={setPath} />
    </Dialog>
  );
}
