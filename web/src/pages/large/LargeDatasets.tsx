import { useEffect } from "react";
import { setParams, useRoute } from "../../shell/route";
import { Loaded } from "../../ui/Notice";
import { Pager, PAGE_SIZE, useOffset } from "../../ui/Pager";
import { DatasetsGrid, DatasetsList } from "../DatasetsList";
import { useBrowsed } from "./useBrowsed";

export function LargeDatasets() {
  const [find, offset] = [useRoute().params.get("find") ?? "", useOffset()];
  const { answer, summary } = useBrowsed({ find, limit: PAGE_SIZE, offset });
  const total = answer.data?.total;
  const isBeyond = offset > 0 && offset >= (total ?? Infinity);
  useEffect(() => {
    if (isBeyond) setParams({ offset: null });
  }, [isBeyond]);
  const pager = total !== undefined && (
    <Pager noun="dataset" total={total} ways={["Previous", "Next"]} />
  );
  return (
    <DatasetsList summary={summary} tools={pager}>
      <Loaded answer={answer}>{({ shown }) => <DatasetsGrid rows={shown.datasets} />}</Loaded>
    </DatasetsList>
  );
}
