// What the definitions of several commands share.
import { type Command, InvalidArgumentError, Option } from "commander";
import { REPORT_FORMATS } from "../../core/project/layout.ts";
import type { Host } from "../../workers/host.ts";

/** Runs a command's module, which is loaded only now, and records its exit code. */
export type Act = (perform: (host: Host) => Promise<number>) => Promise<void>;

export function repeatable<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

export function repeatableChoice(option: Option, choices: readonly string[]): Option {
  const check = option.choices(choices).parseArg;
  return option.argParser(repeatable((text) => check?.(text, undefined)));
}

export function withFilters(command: Command, usualSessions: string): Command {
  command.option("--session <name>", `the recorded session (default: ${usualSessions})`);
  for (
    const [what, value] of [["host", "this host"], ["method", "this method"], ["path", "this path prefix or glob"]]
  ) {
    command.option(`--include-${what} <${what}>`, `only requests with ${value}; repeatable`, repeatable(String));
    command.option(`--exclude-${what} <${what}>`, `no request with ${value}; repeatable`, repeatable(String));
  }
  return command;
}

export function reportOption(): Option {
  return repeatableChoice(new Option("--report <format>", "write a report to reports/; repeatable"), REPORT_FORMATS);
}

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("Give a number from 0 to 65535.");
}

/** The first format is the default. */
export function outputOption(...formats: string[]): Option {
  return new Option("--output <format>", "the format").choices(formats).default(formats[0]);
}

export function variableOption(description = "set a variable; repeatable"): Option {
  const option = new Option("--variable <name=value>", description).argParser(repeatable(parseVariable));
  // Every use case takes them under this name.
  return Object.assign(option, { attributeName: () => "variables" });
}

/** For options that would be ignored without another. */
export function refuseOptions(command: Command, names: string[], needed: string): void {
  const given = command.options.find((it) =>
    names.includes(it.attributeName()) && command.getOptionValueSource(it.attributeName()) === "cli"
  );
  if (given) command.error(`error: '${given.long}' needs '${needed}'`);
}

export function sendTrafficOption(): Option {
  return new Option("--send-traffic", "let redacted traffic go to a model that is not on this machine");
}

function parseVariable(text: string): [string, string] {
  const equals = text.indexOf("=");
  if (equals > 0) return [text.slice(0, equals), text.slice(equals + 1)];
  throw new InvalidArgumentError("Write it as NAME=VALUE.");
}
