import { join, relative } from "node:path";
import ts from "typescript";

export const root = join(__dirname, "../..");

/** Compiles files as a user's strict ES modules, with the package's name resolved to its source. */
export function compile(files: string[], inMemory = new Map<string, string>()) {
  const { config } = ts.readConfigFile(join(root, "tsconfig.json"), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, root);
  Object.assign(options, {
    module: ts.ModuleKind.Preserve,
    moduleDetection: ts.ModuleDetectionKind.Force,
    pathsBasePath: root,
  });
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => inMemory.get(file) ?? ts.sys.readFile(file);
  host.getCurrentDirectory = () => root;
  const program = ts.createProgram([...files, ...inMemory.keys()], options, host);

  function errorsIn(file: string) {
    const source = program.getSourceFile(file);
    if (!source) throw new Error(`${file} was not compiled`);
    return ts.getPreEmitDiagnostics(program, source).map(({ start = 0, messageText }) => {
      const { line } = source.getLineAndCharacterOfPosition(start);
      return `${relative(root, file)}:${line + 1}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
    });
  }
  return { program, errorsIn };
}
