import { writeKey } from "../backends/aws/secret-keys.ts";
import { KEY_NAME } from "../config/schema.ts";
import { UsageError } from "../errors.ts";
import { findStack } from "./connect.ts";

/** Stores an API key under the name that configs give as `api_key_env`, and returns the stack's name. */
export async function setKey(name: string, readKey: () => Promise<string>, stackName?: string): Promise<string> {
  // The name is not quoted, since it may be a key.
  if (!KEY_NAME.test(name)) {
    throw new UsageError("set-key takes the name of an environment variable, such as OPENAI_API_KEY, never the key.");
  }
  const stack = await findStack(stackName);
  const key = await readKey();
  if (!/^[\x21-\x7e]+$/.test(key)) {
    throw new UsageError("Expected one key, without spaces, in the variable of that name or on standard input.");
  }
  await writeKey(stack.secret, name, key);
  return stack.name;
}
