import type { JSX } from "preact";
import type { Parameters } from "../route";
import { useScope } from "../scope";

interface Props {
  fields: { name: string; label: string; example: string }[];
  action: string;
  onSubmit(values: Parameters): void;
}

/** Asks for the parameters of a request, starting from those in the URL. */
export function QueryForm({ fields, action, onSubmit }: Props): JSX.Element {
  const { parameters } = useScope();
  const submit = (event: JSX.TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    onSubmit(Object.fromEntries(fields.map(({ name }) => [name, String(data.get(name))])));
  };
  return (
    <form class="query" onSubmit={submit}>
      {fields.map(({ name, label, example }) => (
        <label key={name}>
          {label}
          <input
            type="search"
            name={name}
            placeholder={example}
            spellcheck={false}
            defaultValue={parameters[name] ?? ""}
          />
        </label>
      ))}
      <button class="primary">{action}</button>
    </form>
  );
}
