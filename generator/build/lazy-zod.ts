import * as zod from "zod";

// Stands in for zod inside a built server's copy of the MCP SDK. The SDK constructs some 400 schemas
// as it starts, which takes half of a server's start-up, and a connection uses a handful. Here each is
// constructed, by zod itself, when it is first used. Whatever is not named below is zod's own.

export * from "zod";

/** The methods that only derive one schema from another. Any other use constructs the schema. */
const DERIVING = new Set<unknown>([
  ...["optional", "nullable", "default", "catch", "describe", "extend", "merge", "omit", "pick", "partial"],
  ...["loose", "strict", "passthrough", "strip", "catchall", "or", "and", "array", "int", "min", "max"],
  ...["refine", "superRefine", "transform", "url", "startsWith", "overwrite", "nonnegative", "pipe"],
]);

type Shape = Record<string, unknown>;

/** The shape of a derived object schema, where that is known without constructing it. */
function derivedShape(method: unknown, shape: Shape | undefined, [given]: Shape[]): Shape | undefined {
  if (!shape || method === "catchall") return shape;
  if (method === "extend") return { ...shape, ...given };
  if (method !== "pick") return undefined;
  return Object.fromEntries(Object.keys(given ?? {}).map((key) => [key, shape[key]]));
}

const constructors = new WeakMap<object, () => object>();

/** `shapeOf` gives the shape of an object schema, which the SDK spreads into others. */
function standIn(construct: () => object, shapeOf: () => Shape | undefined): object {
  let schema: object | undefined;
  // The SDK wraps the `run` of each list's internals.
  const setEarly = {};
  const real = (): object => {
    if (!schema) {
      schema = construct();
      Object.assign(Reflect.get(schema, "_zod"), setEarly);
    }
    return schema;
  };
  const internals = (): object =>
    new Proxy(setEarly, {
      get: (_, key) => Reflect.get(real(), "_zod")[key],
      set: (_, key, value) => Reflect.set(schema ? Reflect.get(schema, "_zod") : setEarly, key, value),
    });
  const proxy = new Proxy(
    {},
    {
      get(_, key): unknown {
        if (DERIVING.has(key))
          return (...args: Shape[]) =>
            standIn(
              () => Reflect.get(real(), key).apply(real(), args.map(constructed)),
              () => derivedShape(key, shapeOf(), args),
            );
        if (key === "shape") return shapeOf() ?? Reflect.get(real(), key);
        return key === "_zod" && !schema ? internals() : Reflect.get(real(), key);
      },
      has: (_, key) => key in real(),
      getPrototypeOf: () => Object.getPrototypeOf(real()),
    },
  );
  constructors.set(proxy, real);
  return proxy;
}

/** An argument with real schemas in place of stand-ins, so that parsing goes through none but the outermost. */
function constructed(argument: unknown): unknown {
  if (typeof argument !== "object" || argument === null) return argument;
  const real = constructors.get(argument);
  if (real) return real();
  if (Array.isArray(argument)) return argument.map(constructed);
  if (Object.getPrototypeOf(argument) !== Object.prototype) return argument;
  // A getter, by which a shape refers to itself, must not be read yet.
  const members = Object.getOwnPropertyDescriptors(argument);
  for (const member of Object.values(members))
    if ("value" in member) member.value = constructed(member.value);
  return Object.defineProperties({}, members);
}

function deferred(make: (...args: never[]) => object, takesShape = false): (...args: Shape[]) => object {
  return (...args) =>
    standIn(
      () => Reflect.apply(make, undefined, args.map(constructed)),
      () => (takesShape ? args[0] : undefined),
    );
}

export const object = deferred(zod.object, true);
export const looseObject = deferred(zod.looseObject, true);
export const strictObject = deferred(zod.strictObject, true);
export const record = deferred(zod.record);
export const array = deferred(zod.array);
export const union = deferred(zod.union);
export const discriminatedUnion = deferred(zod.discriminatedUnion);
export const intersection = deferred(zod.intersection);
export const preprocess = deferred(zod.preprocess);
export const optional = deferred(zod.optional);
export const url = deferred(zod.url);
export const literal = deferred(zod.literal);
export const string = deferred(zod.string);
export const number = deferred(zod.number);
export const boolean = deferred(zod.boolean);
export const unknown = deferred(zod.unknown);
const enumeration = deferred(zod.enum);

export { enumeration as enum };
