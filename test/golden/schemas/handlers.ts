import type { ShapesHandler } from "./out/schemas/types.js";

export const shapes: ShapesHandler = ({ subject, unit }) => ({ id: `${subject.id} ${unit}`, weight: subject.weight * 2 });
