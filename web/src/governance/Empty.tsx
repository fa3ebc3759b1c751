import { Notice } from "../ui/Notice";
import { withCode } from "../ui/withCode";

export function Empty({ title, children }: { title: string; children: string }) {
  return (
    <div className="panel">
      <Notice title={title}>
        <p className="muted">{withCode(children)}</p>
      </Notice>
    </div>
  );
}
