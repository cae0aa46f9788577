import { Duration, RemovalPolicy, Validations } from "aws-cdk-lib";
import { PolicyStatement, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { type FunctionProps, Function as Lambda, Runtime } from "aws-cdk-lib/aws-lambda";
import { LogGroup, type RetentionDays } from "aws-cdk-lib/aws-logs";
import { Construct } from "constructs";

export type Grant = { actions: string[]; resources: string[] };

type Props = Pick<FunctionProps, "code" | "architecture" | "handler" | "memorySize" | "environment"> & {
  grants: Grant[];
  logDays: RetentionDays;
};

export function logGroup(scope: Construct, id: string, retention: RetentionDays): LogGroup {
  return new LogGroup(scope, id, { retention, removalPolicy: RemovalPolicy.DESTROY });
}

/** A Lambda with a log group and a role of its own, which may do nothing but write there and what `grants` allow. */
export function handlerFunction(parent: Construct, id: string, { grants, logDays, ...props }: Props): Lambda {
  const scope = new Construct(parent, id);
  const logs = logGroup(scope, "Logs", logDays);
  const role = new Role(scope, "Role", { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
  logs.grantWrite(role);
  for (const grant of grants) role.addToPrincipalPolicy(new PolicyStatement(grant));
  Validations.of(role).acknowledge({
    id: "AwsSolutions-IAM5",
    reason: "Every action is named. The wildcards stand for the keys in folders of named buckets.",
  });
  const lambda = new Lambda(scope, "Function", {
    ...props,
    runtime: Runtime.NODEJS_24_X,
    timeout: Duration.minutes(15),
    role,
    logGroup: logs,
  });
  Validations.of(lambda).acknowledge({
    id: "AwsSolutions-L1",
    reason: "Node 24 is the long-term release that the tests run on.",
  });
  return lambda;
}
