// What a worker hands to the API when it loads it.

type LibraryFunction = (module: { exports: unknown }, exports: unknown, require: unknown, process: unknown) => void;

interface Platform {
  readonly safe: boolean;
  tell(message: string): void;
  ask(message: string): string;
  /** Runs `code` as a global script, which stack traces call `name`. */
  evaluate(code: string, name: string): unknown;
  library(name: string): LibraryFunction | undefined;
}

declare const platform: Platform;
