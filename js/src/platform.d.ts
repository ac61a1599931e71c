// The functions that a worker passes to the script API when it loads the API.

type LibraryFunction = (module: { exports: unknown }, exports: unknown, require: unknown, process: unknown) => void;

interface Platform {
  readonly safe: boolean;
  tell(message: string): void;
  ask(message: string): string;
  /** Runs `code` as a global script, under the file name `name`. */
  evaluate(code: string, name: string): unknown;
  /** Works like `evaluate`, and may keep the compiled code for later jobs. So `code` must hold no variable's value. */
  evaluateSaved(code: string, name: string): unknown;
  library(name: string): LibraryFunction | undefined;
  /** Tells a safe worker which libraries are worth loading before its next jobs. */
  recordUse?(library: string): void;
}

declare const platform: Platform;
