import { Argument, InvalidArgumentError, Option } from "commander";
import type { Place } from "../shared/index.ts";

export function configArgument(): Argument {
  return new Argument("[config]", "the dataset's config").default("crosscot.yaml");
}

export function awsOption(): Option {
  return new Option("--aws [stack]", "use the deployed stack (default: the one that `cdk deploy` makes)");
}

/** A bare `--aws` stands for the default stack. */
export function placeOf(aws: string | true | undefined): Place {
  return aws ? { aws: { stack: aws === true ? undefined : aws } } : {};
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number above zero.");
  return Number(text);
}

export function ruleOption(): Option {
  return new Option("--rule <rule>", "robust also finds mirrored, cropped, letterboxed and relit copies")
    .choices(["card", "robust"])
    .default("robust");
}
