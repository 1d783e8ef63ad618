import { eachStatement, type Field, fieldsOf, type HurlFile, literalOf, type RequestSection } from "../hurl/syntax.ts";
import { renderKnown } from "../hurl/template.ts";
import { Redactor } from "./redactor.ts";

/**
 * Those of `names` that the file's requests carry as credentials, known before any is sent. Each variable is filled in
 * with a marker, and the ones whose marker does not survive masking are secret.
 */
export function sentAsSecrets({ entries }: HurlFile, names: string[], policyNames: string[]): string[] {
  const redactor = new Redactor(policyNames);
  // Digits can stand wherever a value can, even bare in JSON.
  const markers = new Map(names.map((name, at) => [name, `7301946${at}7301946`]));
  const values = new Map(markers);
  const valueOf = (name: string) => values.get(name) ?? "x";
  const lines: string[] = [];
  for (const entry of entries) {
    for (const { name, value: [alias, ...value] } of fieldsOf(entry, "Options")) {
      if (name[0] === "variable") values.set(String(alias), renderKnown(value, valueOf).text);
    }
    eachStatement(entry.request, ({ text, placeholders }) => {
      if (placeholders.length > 0) lines.push(text.replace(/\{\{\s*([^{}\s]+)\s*\}\}/g, (_, name) => valueOf(name)));
    });
    for (const { name: section, items } of entry.request.sections) {
      for (const field of items) {
        const { text } = renderKnown(field.value, valueOf);
        if (isCredential(redactor, section, field)) {
          redactor.learn(section === "Options" ? text.split(":").at(-1) : text);
        }
      }
    }
  }
  const sent = lines.join("\n");
  const shown = redactor.redact(sent);
  return [...markers].flatMap(([name, marker]) => sent.includes(marker) && !shown.includes(marker) ? name : []);
}

/** What a field's own line does not give away. */
function isCredential(redactor: Redactor, section: RequestSection["name"], field: Field): boolean {
  const name = literalOf(field.name) ?? "";
  if (section === "Options") return name === "user";
  return section === "BasicAuth" || section === "Cookies" || redactor.isSecretName(name);
}
