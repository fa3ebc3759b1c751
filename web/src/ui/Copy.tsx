import { useMutation } from "@tanstack/react-query";
import { Check, Copy as CopyIcon } from "lucide-react";

/** `what` ends the button's name: "the query". */
export function Copy({ text, what }: { text: string; what: string }) {
  const copying = useMutation({
    mutationFn: async (copied: string) => navigator.clipboard.writeText(copied),
  });
  const isCopied = copying.isSuccess && copying.variables === text;
  const Icon = isCopied ? Check : CopyIcon;
  return (
    <>
      <span className="muted small" role="status">
        {isCopied && "Copied"}
        {copying.isError && "The browser refused. Select the text to copy it."}
      </span>
      <button type="button" className="button" onClick={() => copying.mutate(text)}>
        <Icon aria-hidden size={14} />
        Copy<span className="unseen"> {what}</span>
      </button>
    </>
  );
}
