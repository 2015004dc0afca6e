// What a run prints, kept in the pieces in which it came, and cut into rows only where it is shown.

/** A longer line goes on in the next row, since a browser is slow to lay it out. */
const MAX_ROW_LENGTH = 2000;

interface Piece {
  text: string;
  firstRow: number;
}

function eachRow(text: string, visit: (start: number, end: number) => void): void {
  for (let start = 0; start < text.length; ) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    do {
      visit(start, Math.min(end, start + MAX_ROW_LENGTH));
      start += MAX_ROW_LENGTH;
    } while (start < end);
    start = end + 1;
  }
}

export class OutputLog {
  rowCount = 0;
  length = 0;
  onGrow?: () => void;
  #pieces: Piece[] = [];

  /** The text is whole lines. */
  append(text: string): void {
    this.#pieces.push({ text, firstRow: this.rowCount });
    this.length += text.length;
    eachRow(text, () => this.rowCount++);
    this.onGrow?.();
  }

  rows(first: number, count: number): string[] {
    const rows: string[] = [];
    const start = this.#pieces.findLastIndex(({ firstRow }) => firstRow <= first);
    for (const { text, firstRow } of this.#pieces.slice(start, start + count)) {
      if (firstRow >= first + count) break;
      let row = firstRow;
      eachRow(text, (from, to) => {
        if (row >= first && row < first + count) rows.push(text.slice(from, to));
        row++;
      });
    }
    return rows;
  }

  get pieces(): string[] {
    return this.#pieces.map(({ text }) => text);
  }
}
