// Keeps what a script has read through `pm`, so that a replay of the script gets the same answers.

/** A script that reads the same thing in a long loop needs no more answers than this. */
const MAX_ANSWERS = 100;

/** Maps what was asked to the answers in their order, or to null if they were too large. An undefined answer has no `value`. */
export type SavedReads = Record<string, { value?: unknown }[] | null>;

/** Converts an answer that is more than its JSON. */
interface Codec<T> {
  save(answer: T): unknown;
  restore(saved: unknown): T;
}

export class Reads {
  private readonly answers = new Map<string, (() => unknown)[]>();
  private readonly earlier?: SavedReads;

  /** A replay is given what the first run read. */
  constructor(earlier?: SavedReads) {
    this.earlier = earlier && JSON.parse(JSON.stringify(earlier));
  }

  recall<T>(question: string, read: () => T, codec?: Codec<T>): T {
    if (this.earlier?.[question] === null) throw new Error(`the answer to ${question} was too large to keep`);
    const saved = this.earlier?.[question]?.shift();
    if (saved) return codec ? codec.restore(saved.value) : (saved.value as T);

    const answer = read();
    const answers = this.answers.get(question) ?? [];
    if (answers.length < MAX_ANSWERS) answers.push(() => (codec ? codec.save(answer) : answer));
    this.answers.set(question, answers);
    return answer;
  }

  /** Keeps as many of the answers as fit into `maxLength` characters of JSON. */
  save(maxLength: number): SavedReads {
    let room = maxLength;
    return Object.fromEntries([...this.answers].map(([question, answers]) => {
      const text = jsonOf(answers);
      if (text === undefined || text.length > room) return [question, null];
      room -= text.length;
      return [question, JSON.parse(text)];
    }));
  }
}

function jsonOf(answers: (() => unknown)[]): string | undefined {
  try {
    return JSON.stringify(answers.map((answer) => ({ value: answer() })));
  } catch {
    // The script has put a cycle or a BigInt into an object that it read.
    return undefined;
  }
}
