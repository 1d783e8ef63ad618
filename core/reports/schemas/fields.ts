import * as z from "zod/mini";

export const text = z.string();
export const number = z.number();
export const flag = z.boolean();
export const texts = z.array(text);
export const someText = z.optional(text);
export const textOrNull = z.nullable(text);

export function rows<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  return z.array(z.object(shape));
}

export function counts<const Name extends string>(...names: Name[]) {
  return Object.fromEntries(names.map((name) => [name, number])) as Record<Name, typeof number>;
}

/** Always written. Files from before there were versions are read without it. */
export function version<const Name extends string>(name: Name) {
  return z._default(z.literal(`entroping.${name}` as const), `entroping.${name}` as never);
}

/** Absent when it has no value, where the Python Entroping wrote null. */
export function omissible<T extends z.ZodMiniType>(schema: T) {
  return z.optional(z.pipe(z.transform((value): unknown => value ?? undefined), z.optional(schema)));
}
