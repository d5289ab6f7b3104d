import type { Shown } from "../../api/shown.js";
import { Block, Edit, LongText } from "./block.js";
import { useFold } from "./fold.js";
import { hasInvisible } from "./invisible.js";
import { Text } from "./text.js";

type Field = [name: string, value: Shown];

const isLong = (value: Shown) => typeof value === "string" && (value.length > 72 || value.includes("\n"));

export function holdsInvisible(value: Shown): boolean {
  if (typeof value === "string") return hasInvisible(value);
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) return value.some(holdsInvisible);
  return holdsInvisible("fields" in value ? value.fields : value.value);
}

/** The name of a field's other half, as `new_string` is of `old_string`, if the two are text worth comparing. */
function editOf([name, before]: Field, byName: Map<string, Shown>) {
  const partner = name.replace(/^old(?=$|[_A-Z])/, "new");
  const after = byName.get(partner);
  const isEdit = partner !== name && typeof before === "string" && typeof after === "string";
  return isEdit ? { partner, before, after } : undefined;
}

function Fields({ fields }: { fields: Field[] }) {
  const byName = new Map(fields);
  const partners = new Set(fields.map((field) => editOf(field, byName)?.partner));
  const rows = fields.filter(([name]) => !partners.has(name));
  const { shown, more } = useFold(rows.length, "field", 50, 500);
  return (
    <>
      <dl class="fields">
        {rows.slice(0, shown).map(([name, value]) => {
          const edit = editOf([name, value], byName);
          return (
            <div key={name} class={edit || isLong(value) || isNested(value) ? "field wide" : "field"}>
              <dt>
                <LongText text={edit ? `${name} → ${edit.partner}` : name} />
              </dt>
              <dd>{edit ? <Edit before={edit.before} after={edit.after} /> : <Value value={value} />}</dd>
            </div>
          );
        })}
      </dl>
      {more}
    </>
  );
}

function isNested(value: Shown): boolean {
  if (Array.isArray(value)) return value.some((item) => isLong(item) || isNested(item));
  return typeof value === "object" && value !== null && "fields" in value && value.fields.length > 0;
}

function Items({ items }: { items: Shown[] }) {
  const { shown, more } = useFold(items.length, "item", 50, 500);
  return (
    <>
      <ol class={isNested(items) ? "items" : "items inline"}>
        {items.slice(0, shown).map((item, index) => (
          <li key={index}>
            <Value value={item} />
          </li>
        ))}
      </ol>
      {more}
    </>
  );
}

/** Strings stand on a tint, so that "5" differs from 5 and a space at either end shows. */
export function Value({ value }: { value: Shown }) {
  if (value === "") return <em class="quiet">empty text</em>;
  if (typeof value === "string") {
    if (isLong(value)) return <Block text={value} />;
    return (
      <code class="string">
        <Text text={value} />
      </code>
    );
  }
  if (typeof value !== "object" || value === null) return <code class="scalar">{String(value)}</code>;
  if (Array.isArray(value)) return value.length > 0 ? <Items items={value} /> : <em class="quiet">empty list</em>;
  if ("fields" in value) {
    return value.fields.length > 0 ? <Fields fields={value.fields} /> : <em class="quiet">no fields</em>;
  }
  return (
    <div class="typed">
      <em class="quiet">{value.type}</em> {value.value !== null && <Value value={value.value} />}
    </div>
  );
}
