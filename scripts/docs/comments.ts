import ts from "typescript";
import { code, codes, literal, table } from "./markdown.js";

const [FACTS, ERRORS] = ["src/policy/facts.ts", "src/errors.ts"];
const PREFIXES = { CallFacts: "call.", TargetFacts: "t.", HistoryFacts: "h.", Facts: "" };

function compiled(path: string): { file: ts.SourceFile; checker: ts.TypeChecker } {
  const program = ts.createProgram([path], { lib: ["lib.es5.d.ts"], types: [], strict: true });
  return { checker: program.getTypeChecker(), file: program.getSourceFile(path) as ts.SourceFile };
}

function commentOn(node: ts.Node): string {
  const [comment] = ts.getJSDocCommentsAndTags(node);
  return literal(ts.getTextOfJSDocComment(comment?.comment) ?? "");
}

/** From the comments on the types that the gate fills in. */
export function facts(): string {
  const { file, checker } = compiled(FACTS);
  function rowsOf(members: readonly ts.TypeElement[], prefix: string): string[][] {
    return members.filter(ts.isPropertySignature).flatMap((member) => {
      const name = prefix + member.name.getText();
      if (name === "call") return [];
      if (member.type && ts.isTypeLiteralNode(member.type)) return rowsOf(member.type.members, `${name}.`);
      const type = checker.getTypeAtLocation(member);
      const values = (type.isUnion() ? type.types : []).flatMap((each) => (each.isStringLiteral() ? [each.value] : []));
      const meaning = [values.length > 0 && `${codes(values)}.`, commentOn(member)].filter(Boolean).join(" ");
      if (!meaning) throw new Error(`${FACTS}: ${name} has no comment.`);
      return [[code(name), meaning]];
    });
  }
  const interfaces = file.statements.filter(ts.isInterfaceDeclaration);
  const rows = Object.entries(PREFIXES).flatMap(([name, prefix]) =>
    rowsOf(interfaces.find((each) => each.name.text === name)?.members ?? [], prefix),
  );
  return table(["Fact", "Value"], rows);
}

/** From the table of codes. A code with no comment shares that of the one before it. */
export function errors(): string {
  const rows: { status: string; names: string[]; cause: string }[] = [];
  function visit(node: ts.Node): void {
    if (ts.isPropertyAssignment(node) && ts.isNumericLiteral(node.initializer)) {
      const [status, name, cause] = [node.initializer.text, node.name.getText(), commentOn(node)];
      const last = rows.at(-1);
      if (cause) rows.push({ status, names: [name], cause });
      else if (last?.status === status) last.names.push(name);
      else throw new Error(`${ERRORS}: ${name} has no comment.`);
    }
    ts.forEachChild(node, visit);
  }
  visit(compiled(ERRORS).file);
  return table(
    ["Status", "Code", "Cause"],
    rows.map(({ status, names, cause }) => [status, codes(names), cause]),
  );
}
