from billing.cli import main


def test_adds_pays_and_lists(tmp_path, capsys):
    books = str(tmp_path / "books.db")
    main([books, "add", "1", "Harbour Cafe", "2024-03-01", "250", "--tax", "20"])
    main([books, "add", "2", "Mill Bakery", "2024-03-02", "80"])
    main([books, "pay", "1", "100.5"])
    main([books, "list", "--customer", "Harbour Cafe"])
    assert capsys.readouterr().out == "1\tHarbour Cafe\t199.50\n"


def test_refuses_to_pay_an_unknown_invoice(tmp_path, capsys):
    assert main([str(tmp_path / "books.db"), "pay", "9", "1"]) == 1
    assert "no invoice 9" in capsys.readouterr().err
