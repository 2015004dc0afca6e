// What the page and the layout worker must agree on.

export const LINE_HEIGHT = 15;

export const times = (shape: string): string => shape.replaceAll(" x ", "×");
